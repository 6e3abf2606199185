"""Reports from open-data portals: Socrata, ArcGIS and Open311."""
