/* What the tools for quotas and balances print. */
#include "adapter/balance.h"
#include "budget/budgets.h"
#include "quota/tools.h"
#include "run/fetch.h"
#include "storage/disks.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

enum { NOW_S = 1790000000 };

static void read_quotas(const struct input *input)
{
	struct words lines = words_split(input->arena, input->text, "\n");

	for (enum quota_source source = 0; source < FROM_COUNT; source++) {
		struct quota_reading reading = {
			.arena = input->arena, .user_name = "alice", .now_s = NOW_S};
		const char *unread = NULL;
		struct error err;

		quotas_read(&reading, source, lines, &unread, &err);
		for (size_t i = 0; i < reading.count; i++) {
			const struct quota *quota = &reading.quotas[i];

			require(!known(quota->bytes.used) || quota->bytes.used >= 0);
			quota_usage_describe(quota, quota_headline(quota));
			quota_basis_words(quota);
			quota_alarm(quota, NOW_S, input->arena);
			quota_notes(quota, input->arena);
		}
	}
}

static void read_balances(const struct input *input)
{
	struct profile profile = profile_empty();
	struct buf text = {0};
	struct transcript transcript;
	struct error err;

	profile.balance.command = words_split(input->arena, "sbalance", " ");
	buf_printf(&text,
		   "berth transcript 1\ntoken fuzztoken0\ntaken 0\n\n--fuzztoken0 step %s\n$\n",
		   balance_reader.stages[0].name);
	buf_append(&text, input->text, input->length);
	buf_add(&text, "\n--fuzztoken0 exited 0\n\n--fuzztoken0 end\n");
	require(transcript_open(&transcript, text.data, text.length, &err));
	struct fetch_result result =
		fetch_replay(&(struct fetch_params){.reader = &balance_reader,
						    .user = &(struct user){.name = "alice"},
						    .profile = &profile},
			     &transcript);

	for (size_t i = 0; result.snapshot && i < result.snapshot->balances.count; i++) {
		budget_headline(&result.snapshot->balances.items[i]);
	}
	snapshot_free(result.snapshot);
	buf_fini(&text);
}

void fuzz_set_up(void)
{
	fuzz_add("quota", read_quotas, NULL);
	fuzz_add("balance", read_balances, NULL);
}
