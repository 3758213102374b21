"""The herd in ICAR Animal Data Exchange (ADE 1), for other farm software to read."""
