"""From bytes to lines, rows, objects and elements, each with its place for messages."""
