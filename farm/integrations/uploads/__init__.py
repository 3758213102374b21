"""Uploads that go on after a dropped connection, by the tus protocol."""
