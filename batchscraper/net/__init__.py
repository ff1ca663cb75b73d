"""Rules for reaching a host: addresses, proxies, headers and robots.txt."""
