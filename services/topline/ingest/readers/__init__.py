"""From the bytes of a file to a `Score`: what the file says, and nothing that it does not."""
