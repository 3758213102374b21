"""The WebSockets: one for Bellwether's pages, and one for other software."""
