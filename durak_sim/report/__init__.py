"""From frames to what people read: terminal tables, figures, CSV and one HTML file."""
