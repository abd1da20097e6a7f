"""The exit codes that scripts rely on. Any other failure exits with 1."""

from teamlore_core import errors

EXIT_CODES: dict[type[errors.TeamloreError], int] = {
    errors.Invalid: 2,
    errors.TooLarge: 2,
    errors.NotFound: 3,
    errors.Unauthorized: 4,
    errors.Forbidden: 4,
    errors.Unavailable: 5,
    errors.TooManyRequests: 5,
}
# No error has this code, so that a script can tell "stop the loop" from "something broke".
STOP_LOOP = 10
