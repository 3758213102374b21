"""Other tools' layouts for labelled pictures. Needs no torch."""
