"""Office Open XML packages and elements, shared by the Word reader and the Word writers."""
