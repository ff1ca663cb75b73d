"""The downloader, which ties each request to its fetch, and our HTTP/1.1 download handler."""
