#include "cli/json.h"
#include "cli/output.h"
#include "cluster/disks.h"

static void add_meter(json_t *object, const char *unit, const struct quota *quota,
		      const struct meter *meter)
{
	/* A filesystem's size is not a quota, and does not show that there is none. */
	bool is_quota = quota && quota->basis == QUOTA_USER, is_whole = quota && !is_quota;
	struct limit unknown = {0};
	bool free_known = is_whole && meter->hard.kind == LIMIT_SET;
	json_t *values[] = {
		amount_json(quota ? meter->used : UNKNOWN),
		limit_json(is_quota ? meter->soft : unknown, amount_json),
		limit_json(is_quota ? meter->hard : unknown, amount_json),
		amount_json(is_whole ? meter->size : UNKNOWN),
		amount_json(free_known ? amount_subtract(meter->hard.value, meter->used) : UNKNOWN),
	};
	static const char *const names[] = {"used", "soft", "hard", "size", "free"};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		json_object_set_new(object, label_printf("%s_%s", names[i], unit).text, values[i]);
	}
	json_object_set_new(object, label_printf("%s_grace_end", unit).text,
			    amount_json(quota ? meter->grace_end_s : UNKNOWN));
}

json_t *place_json(const void *places, size_t index)
{
	const struct place *place = &((const struct place_list *)places)->items[index];
	const struct quota *quota = place->quota;
	const char *basis = !quota			 ? NULL
			    : quota->basis == QUOTA_USER ? "user-quota"
							 : "filesystem";
	json_t *object = object_of("name", text_json(place->name), "path",
				   text_json(quota ? quota->path : NULL), "basis", text_json(basis),
				   "mount", text_json(quota ? quota->mount : NULL));

	add_meter(object, "bytes", quota, quota ? &quota->bytes : NULL);
	add_meter(object, "files", quota, quota ? &quota->files : NULL);
	return object;
}

static enum exit_code run(struct invocation *call)
{
	fetch(call, WANT(SOURCE_STORAGE));

	struct place_list places = places_read(call->cluster, &call->arena);
	struct table table = places_table(&places);
	enum exit_code code = EXIT_WELL;

	if (call->json) {
		report_begin(call);
		report_list("filesystems", true, places.count, place_json, &places);
		report_end();
	} else if (places.count) {
		print_table(&table);
	}
	if (!places.count) {
		complain("neither a home nor a scratch directory was found");
		code = EXIT_UNKNOWN;
	}
	for (size_t i = 0; i < places.count; i++) {
		const struct quota *quota = places.items[i].quota;
		const char *alarm =
			quota ? quota_alarm(quota, cluster_facts(call->cluster).now_s, &call->arena)
			      : NULL;

		code = alarm ? EXIT_BAD_NEWS : code;
		if (alarm && !call->json) {
			say(stdout, TONE_BAD, "%s: %s", places.items[i].name, alarm);
		}
	}
	return report_sources(call, code);
}

const struct command quota_command = {
	.name = "quota",
	.summary = "how full your home and scratch are",
	.about = "Shows space and files against your Linux quota. Where there is none, it shows "
		 "the whole "
		 "filesystem's figures, and says so. Exits 1 if a limit is reached.",
	.examples = "berth quota\thome and scratch\n"
		    "SCRATCH=/work/me berth quota\twith a scratch that berth did not find",
	.run = run,
};
