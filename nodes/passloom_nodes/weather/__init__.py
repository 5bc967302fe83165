"""Wet roads and rain: road surfaces, wetness, ripples, mirror images, drops and halos."""
