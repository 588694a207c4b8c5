"""Maintenance scripts. Run each from the project's folder: python -m scripts.NAME --help"""
