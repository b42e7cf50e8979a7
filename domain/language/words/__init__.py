"""The rules' word lists, in English and Chinese: everyday customer-service language, as any bot hears it.

No list names a flow. What a bot offers is recognised by its own names and examples.
Each entry is a regular expression over lower-case text in which punctuation has become spaces.
"""
