"""A backup is a zip file: each table as lines of JSON, the media and keys, and a manifest."""
