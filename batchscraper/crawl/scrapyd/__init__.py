"""Running under Scrapyd: a job's status, the egg, and what a cluster sends its nodes."""
