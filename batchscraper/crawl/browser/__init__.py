"""The browser lanes: pages rendered in Chromium, or in the user's own Chrome."""
