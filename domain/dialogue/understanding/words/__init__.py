"""The rules' word lists, in English and Chinese. They belong to no trade: a bot brings its own words.

Each entry is a regular expression over lower-case text in which punctuation has become spaces.
"""
