"""Model selection and classification, as taught in two data mining lectures."""
