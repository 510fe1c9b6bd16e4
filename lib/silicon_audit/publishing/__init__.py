"""From chapter sources to notebooks, pages and PDFs, and from a store to the book's shards."""
