"""The OpenAPI schema, and the page that browses it."""
