"""The clock that the design reaches once it is placed and routed, with nextpnr."""
