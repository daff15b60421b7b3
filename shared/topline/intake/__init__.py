"""What happens to a user's files before a worker reads them: limits, archives and side files."""
