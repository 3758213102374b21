"""The work behind the teaching pages. It decodes video and runs models, so it has processes of its own."""
