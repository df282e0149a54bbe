/* What people type into an option, a field or a filter. */
#include "base/date.h"
#include "base/hostlist.h"
#include "cli/command.h"
#include "compose/compose.h"
#include "inventory/capacity.h"
#include "inventory/sites/sites.h"
#include "jobs/list.h"
#include "submit/submission.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

enum { EXPANDED_HOSTS = 500 };

static struct cluster *demo;
static struct site_rows sites;

static void read_hosts(const struct input *input)
{
	int64_t count = hostlist_count(input->text);

	hostlist_contains(input->text, "cn07");
	if (known(count) && count <= EXPANDED_HOSTS) {
		struct words hosts = hostlist_expand(input->arena, input->text);

		require((int64_t)hosts.count == count);
		require(!count || hostlist_contains(input->text, hosts.items[count - 1]));
		require(hostlist_count(hostlist_fold(input->arena, hosts)) == count);
	}
}

/* Each is written back as text that reads as the same. */
static void read_quantities(const struct input *input)
{
	int64_t value, again;
	struct error err;

	if (parse_duration(input->text, &value, &err)) {
		require(value >= 0);
		require(parse_duration(format_long_duration(value).text, &again, &err) &&
			again == value);
	}
	if (parse_bytes(input->text, &value, &err)) {
		require(value >= 0);
		require(parse_bytes(format_exact_bytes(value).text, &again, &err) &&
			llabs(again - value) <= KIB + value / TIB);
	}
	if (date_parse(input->text, &value, &err)) {
		require(date_parse(date_write(value).text, &again, &err) && again == value);
	}
	require(!team_parse_budget(input->text, &value, &err) || value >= 0);
}

static void filter(const struct input *input)
{
	jobs_choose(demo, &(struct job_choice){.whose = WHOSE_ALL, .filter = input->text},
		    input->arena);
	node_group_choose(cluster_facts(demo).inventory,
			  &(struct node_choice){.filter = input->text}, input->arena);
}

static void ask_sites(const struct input *input)
{
	struct request request = {0};
	struct error err;

	sites_parse_request(&sites, input->text, &request, input->arena, &err);
}

/* The composer's fields, a line each: array ranges, counts, sizes, features and names. */
static void fill_fields(const struct input *input)
{
	struct checker checker = cluster_checker(input->subject, input->arena);
	char *rest = arena_strdup(input->arena, input->text);
	struct draft draft = {0};

	for (const struct field_spec *spec = field_specs; rest && spec->key; spec++) {
		draft_set(&draft, spec->field, strsep(&rest, "\n"));
	}
	struct composition composition = draft_compose(&checker, &draft);

	require(composition_text(&composition, input->arena));
	draft_fini(&draft);
}

/* A line for each argument. */
static void read_arguments(const struct input *input)
{
	struct words argv = words_split(input->arena, input->text, "\n");
	struct invocation call = {0};
	struct error err;

	arguments_parse(&call, (int)argv.count, (char **)argv.items, &err);
	arena_fini(&call.arena);
}

static void add_scene(const char *name, struct cluster *cluster)
{
	demo = strcmp(name, "demo") == 0 ? cluster : demo;
	fuzz_add(arena_printf(&fuzz_arena, "%s boxes", name), fill_fields, cluster);
}

void fuzz_set_up(void)
{
	sites = sites_read("alice", &fuzz_arena);
	scenes_open(add_scene);
	fuzz_add("hosts", read_hosts, NULL);
	fuzz_add("quantity", read_quantities, NULL);
	fuzz_add("filter", filter, NULL);
	fuzz_add("request", ask_sites, NULL);
	fuzz_add("arguments", read_arguments, NULL);
}
