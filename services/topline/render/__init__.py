"""The worker that makes and caches audio."""
