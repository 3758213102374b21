"""What changed and when. The database writes it, so no way of writing a row is missed."""
