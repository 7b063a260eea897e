"""mkfan beside Curator, DocETL and LOTUS. docs/comparison.md has the method and the figures."""
