"""The transformer fusion paper (Aziz, Hossain and Chy, CASE 2022), step by step."""
