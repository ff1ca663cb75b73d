"""What happens around a request: robots.txt, retries, reuse and a lost network."""
