"""Attachment scores as the CoNLL 2018 scorer defines them, significance and calibration."""
