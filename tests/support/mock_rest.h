/* A stand-in for slurmrestd on loopback, which answers as it is told and notes each request. */
#ifndef BERTH_TESTS_SUPPORT_MOCK_REST_H
#define BERTH_TESTS_SUPPORT_MOCK_REST_H

#include "tests/support/test.h"

/* Made up and unsigned. Both are alice's; the first expires in 2100, and the second has. */
#define MOCK_TOKEN "eyJhbGciOiJIUzI1NiJ9.eyJleHAiOjQxMDI0NDQ4MDAsInN1biI6ImFsaWNlIn0.bWFkZS11cA"
#define MOCK_EXPIRED_TOKEN \
	"eyJhbGciOiJIUzI1NiJ9.eyJleHAiOjE3MDAwMDAwMDAsInN1biI6ImFsaWNlIn0.bWFkZS11cA"

struct mock {
	const char *directory, *url;
	int api;
};

/* It has the replies of Slurm 25.11 in v0.0.API, which is 41 or 44, and ends with the program. */
struct mock mock_start(int api);
/* Has RESOURCE, as "jobs" or "job/submit", answered with these very bytes; with none, never. */
void mock_answer_raw(struct mock mock, const char *resource, const char *bytes);
void mock_answer(struct mock mock, const char *resource, int status, const char *body);
/* All that it has been sent. */
const char *mock_requests(struct mock mock);
/* Runs a command of bash in a home of its own, with the token in SLURM_JWT and the URL in URL. */
struct ran mock_shell(struct mock mock, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
