"""Work between services. The database row is the job; a message only says "look"."""
