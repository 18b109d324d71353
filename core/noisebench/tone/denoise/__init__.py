"""Denoising: by the noise model before the curve, or by the paper's non-local means after it."""
