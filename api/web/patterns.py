"""A mix's pattern is a query from outside, and runs under the same limits."""

from werkzeug.exceptions import HTTPException

from api.services.recipe import Select
from api.views.errors import UserError
from api.views.query_answers import FOR_A_PAGE
from api.web.query_pool import QueryPool


def selecting(pool: QueryPool) -> Select:
    def select(query: str) -> bytes:
        try:
            return pool.ask(query, FOR_A_PAGE)[1]
        except HTTPException as error:
            raise UserError(error.description) from None

    return select
