"""The eccp card: processor, microcode, queues and boards."""
