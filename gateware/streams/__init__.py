"""The stream of records that joins the queues, the router and the engines."""
