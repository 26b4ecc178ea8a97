"""Voters that were made elsewhere: pretrained translation models, and chat servers."""
