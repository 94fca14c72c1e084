"""Two questions about secrets, kept apart: what is evidently one (`detect`), and what is hidden in case it is (`mask`).

Every scan here takes linear time.
"""
