"""Making, editing and labelling collections."""
