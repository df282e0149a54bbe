#include "inventory/sites/sites.h"

#include "base/text.h"
#include "cli/output.h"
#include "cli/review.h"

static const struct option_spec options[] = {
	{"for", 0, "NEEDS", "which could run this, as '2 a100, 16 cores, 64G, 2 days'"},
	{"job", 0, "FILE", "which could run what this script asks for"},
	{0},
};

static json_t *site_json(const void *context, size_t index)
{
	const struct site_row *row = &((const struct site_rows *)context)->items[index];
	const struct profile *profile = &row->profile;

	return object_of("name", text_json(row->name), "title", text_json(profile->title),
			 "scheduler", text_json(profile->scheduler ? row->adapter->name : NULL),
			 "about", text_json(profile->about), "node_count", amount_json(row->nodes),
			 "cores", amount_json(row->cores), "gpus", amount_json(row->gpus),
			 "gpu_types", words_json(row->gpu_types), "max_time_s",
			 limit_json(row->longest_s, amount_json), "advice",
			 words_json(profile->advice), "sources", words_json(profile->sources),
			 "files", words_json(profile->files), "error", text_json(row->error_text),
			 "fits", text_json(fit_name(row->fit)), "why", text_json(row->why));
}

static bool ask(struct invocation *call, struct site_rows *rows)
{
	struct request request;
	struct error err;

	if (option_value(call, "job")) {
		struct checked script = checked_read(call, option_value(call, "job"));
		struct checker checker = cluster_checker(call->cluster, &call->arena);

		if (!script.text) {
			return false;
		}
		request = advice_read(&checker, script.text, script.length);
	} else if (!sites_parse_request(rows, option_value(call, "for"), &request, &call->arena,
					&err)) {
		return usage_failure(call, "--for: %s", err.text);
	}
	sites_check_request(rows, &request, &call->arena);
	return true;
}

static bool keep_site(struct invocation *call, struct site_rows *rows, const char *name)
{
	struct words names = {0};

	for (size_t i = 0; i < rows->count; i++) {
		if (text_equal_nocase(rows->items[i].name, name)) {
			*rows = (struct site_rows){&rows->items[i], 1};
			return true;
		}
		words_add(&names, &call->arena, rows->items[i].name);
	}
	return name_exists(call, "site", name, names);
}

static void print_site(struct invocation *call, const struct site_row *row)
{
	struct fact_list facts = site_describe(row, &call->arena);

	output_line(stdout, TONE_STRONG, "%s", text_or(row->profile.title, row->name));
	for (size_t i = 0; i < facts.count; i++) {
		if (facts.items[i].label) {
			output_beside(facts.items[i].label, 14, facts.items[i].text);
		} else {
			output_wrapped(stdout, TONE_PLAIN, 0, facts.items[i].text);
		}
	}
	output_line(stdout, TONE_MUTED, "'berth --site %s --offline' browses its nodes and queues.",
		    row->name);
}

static void print_sites(const struct site_rows *rows, bool asked)
{
	struct table table = sites_table(rows);

	if (!asked) {
		print_table(&table);
		return;
	}
	for (size_t i = 0; i < rows->count; i++) {
		const struct site_row *row = &rows->items[i];

		output_beside(label_printf("%-10s %s", row->name, fit_name(row->fit)).text, 20,
			      row->why);
	}
	output_line(stdout, TONE_MUTED,
		    "Based on published data; your own access and limits are not checked.");
}

static enum exit_code run(struct invocation *call)
{
	static const enum exit_code codes[] = {[FIT_MAYBE] = EXIT_UNKNOWN, [FIT_NO] = EXIT_PROBLEM};
	struct site_rows rows = sites_read(cluster_facts(call->cluster).user->name, &call->arena);
	bool asked = option_value(call, "for") || option_value(call, "job");
	enum site_fit best = FIT_NO;

	if (option_value(call, "for") && option_value(call, "job")) {
		return usage_error(call, "give either --for or --job");
	}
	if ((asked && !ask(call, &rows)) ||
	    (call->operands.count && !keep_site(call, &rows, call->operands.items[0]))) {
		return EXIT_USAGE;
	}
	if (call->json) {
		json_print_list(call, "sites", true, rows.count, site_json, &rows);
	} else if (call->operands.count && !asked) {
		print_site(call, rows.items);
	} else {
		print_sites(&rows, asked);
	}
	fflush(stdout);
	for (size_t i = 0; i < rows.count; i++) {
		if (rows.items[i].fit < best) {
			best = rows.items[i].fit;
		}
		if (rows.items[i].error_text) {
			output_error("%s", rows.items[i].error_text);
		}
	}
	return codes[best];
}

const struct command sites_command = {
	.name = "sites",
	.operands = "[NAME]",
	.summary = "the clusters that berth has a profile of",
	.about = "Compares the sites by what they publish, or describes one. Any of them can be "
		 "browsed from anywhere with --site NAME --offline.",
	.examples = "berth sites\tcompare them\n"
		    "berth sites monsoon\twhat should I know about it?\n"
		    "berth sites --for '4 h100, 2 days'\twhich could run this?",
	.max_operands = 1,
	.options = options,
	.ignores_profile = true,
	.run = run,
};
