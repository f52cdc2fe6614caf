# SPDX-License-Identifier: BSD-3-Clause
"""Sphinx settings for the manual."""

project = "qdev"
html_theme = "sphinx_rtd_theme"
html_show_copyright = False
highlight_language = "none"
