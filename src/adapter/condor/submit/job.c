/* From the settings in force to the ad that condor_submit would make of them. */
#include "adapter/condor/condor.h"
#include "adapter/condor/submit/submit.h"
#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* Commands whose value is an expression, or with a unit a size. */
static const struct expression_command {
	const char *keys, *attribute;
	int64_t unit_bytes;
	const char *knob, *fallback; /* the pool's default, and the usual one */
	const char *since;	     /* the release that brought it */
	bool needs_gpus;
} commands[] = {
	{"request_cpus RequestCpus", "RequestCpus", .knob = "JOB_DEFAULT_REQUESTCPUS", "1"},
	{"request_memory RequestMemory", "RequestMemory", MIB, .knob = "JOB_DEFAULT_REQUESTMEMORY"},
	{"request_disk RequestDisk", "RequestDisk", KIB, .knob = "JOB_DEFAULT_REQUESTDISK"},
	{"request_gpus RequestGPUs MY.RequestGPUs", .attribute = "RequestGPUs"},
	{"require_gpus RequireGPUs", "RequireGPUs", .since = "9.8", true},
	{"gpus_minimum_capability", "GPUsMinCapability", .since = "23.5", true},
	{"gpus_maximum_capability", "GPUsMaxCapability", .since = "23.5", true},
	{"gpus_minimum_memory", "GPUsMinMemory", MIB, .since = "23.5", true},
	{"gpus_minimum_runtime", "GPUsMinRuntime", .since = "23.5", true},
	{"allowed_execute_duration", .attribute = "AllowedExecuteDuration"},
	{"allowed_job_duration", .attribute = "AllowedJobDuration"},
	{"requirements", .attribute = "Requirements"},
	{"rank", .attribute = "Rank"},
	{"periodic_hold", .attribute = "PeriodicHold"},
	{"periodic_release", .attribute = "PeriodicRelease"},
	{"periodic_remove", .attribute = "PeriodicRemove"},
	{"on_exit_hold", .attribute = "OnExitHold"},
	{"on_exit_remove", .attribute = "OnExitRemove"},
};

/* What a job has before it has run, of that which requests and machines' policies ask about. */
static const char new_job[] =
	"[MyType = \"Job\"; JobStatus = 1; JobPrio = 0; ClusterId = 1; ImageSize = 1;"
	"DiskUsage = 1; ExecutableSize = 1; TransferInputSizeMB = 1; NumJobStarts = 0;"
	"NumRestarts = 0; NumCkpts = 0; NumSystemHolds = 0; NumJobCompletions = 0;"
	"RemoteWallClockTime = 0.0]";

/* A number with an optional unit, in UNIT_BYTES and rounded up; UNKNOWN if TEXT is not one. */
static int64_t submit_size(const char *text, int64_t unit_bytes)
{
	static const char units[] = "KMGT";
	const char *at = text;
	double size = *at == '.' ? 0 : amount_scan_real(&at);

	for (double place = 0.1; *text == '.' && isdigit((unsigned char)*++at); place /= 10) {
		size += place * (*at - '0');
	}
	at += strspn(at, " \t");
	const char *unit = *at ? strchr(units, toupper((unsigned char)*at)) : NULL;

	if (unit) {
		size *= (double)(KIB << 10 * (unit - units)) / (double)unit_bytes;
		at += 1 + (toupper((unsigned char)at[1]) == 'B');
	}
	return size < 0 || *at ? UNKNOWN : value_amount(value_real(size));
}

int64_t submit_cuda(const char *text)
{
	int64_t major = amount_scan(&text), minor = *text ? amount_parse(text_after(text, ".")) : 0;

	if (!known(major) || !known(minor) || minor > 99) {
		return UNKNOWN;
	}
	return major > 1000 ? major : major * 1000 + minor * 10;
}

/* Offers a fix for the most common mistakes: a comment, another unit, or a time with units. */
static void advise_on_value(struct submit *submit, struct finding *finding,
			    const struct statement *at, const char *text)
{
	struct arena *arena = submit->arena;
	const char *comment = strchr(at->value, '#'), *meant = submit_meant_command(at->key, arena);
	enum field field = submit_field(at->key);
	struct error err;
	int64_t amount;

	if (comment && comment > at->value && isblank((unsigned char)comment[-1])) {
		finding->message =
			arena_printf(arena, "%s A # starts a comment only at the start of a line.",
				     finding->message);
		submit_fix_comment(submit, finding, at);
	} else if (field == FIELD_TIME && parse_duration(text, &amount, &err)) {
		submit_fix_value(submit, finding, at, label_printf("%" PRId64, amount).text);
		finding->edits_are_exact = true;
	} else if (meant && field == FIELD_NONE && !text_after(at->key, "MY.")) {
		submit_fix_part(submit, finding, at, at->key, meant);
	} else if (parse_bytes(text, &amount, &err) && field != FIELD_CPUS && field != FIELD_GPUS &&
		   !text_after(at->key, "MY.")) {
		submit_fix_value(submit, finding, at, condor_size(amount).text);
		finding->edits_are_exact = true;
	} else if (text_after(at->key, "MY.") && !strpbrk(text, "\"\\")) {
		submit_fix_value(submit, finding, at, arena_printf(arena, "\"%s\"", text));
	} else if (strstr(text, "“") || strstr(text, "”")) {
		finding->fix = "Type plain double quotes instead of the curly ones.";
	}
}

static void set_expression(struct submit *submit, struct ad *ad, const char *attribute,
			   const struct statement *at, const char *text)
{
	struct error err;
	const struct expr *expr = expr_parse(text, SYNTAX_SUBMIT, submit->arena, &err);

	submit->work += strlen(text);
	if (expr) {
		ad_set(ad, attribute, expr, submit->arena);
		submit->varies = submit->varies || expr_mention(expr, "ProcId");
	} else if (at) {
		advise_on_value(submit,
				submit_refuse(submit, RULE_BAD_VALUE, at,
					      "condor_submit cannot read the value of %s: %s.",
					      submit_key_name(at, submit->arena), err.text),
				at, text);
	}
}

/* Whether the command has any effect on this job, in this pool. */
static bool applies(struct submit *submit, const struct ad *ad,
		    const struct expression_command *command, const struct statement *at)
{
	const struct facts *facts = submit->input->facts;

	if (command->since && condor_compare_version(facts, command->since) < 0) {
		submit_report(submit, RULE_IGNORED_DIRECTIVE, at,
			      "HTCondor %s ignores %s, which was added in %s, so the job may get "
			      "any GPU.",
			      facts->settings->version, at->key, command->since)
			->fix = "From 9.8 on, write it as in require_gpus = Capability >= 8.0.";
		return false;
	}
	if (command->needs_gpus && !condor_gpus(ad, submit->arena)) {
		struct finding *finding = submit_report(
			submit, RULE_NO_GPU, at,
			"Without request_gpus the job gets no GPU, and %s does nothing.", at->key);

		finding->fix = "Add request_gpus = 1.";
		if (!submit_setting(submit, "request_gpus request_gpu")) {
			submit_fix_before(submit, finding, at, "request_gpus = 1");
		}
		return false;
	}
	return true;
}

static void take_command(struct submit *submit, struct ad *ad,
			 const struct expression_command *command)
{
	const struct settings *settings = submit->input->facts->settings;
	const struct statement *at = submit_setting(submit, command->keys);
	const char *text = submit_value(submit, command->keys);

	if (!text && command->knob) {
		text = text_or(condor_knob(submit->input->facts, command->knob), command->fallback);
		if (text) {
			set_expression(submit, ad, command->attribute, NULL, text);
		} else if (!settings || settings->published) {
			ad_set_value(ad, command->attribute,
				     value_unknown("the pool's default request"), submit->arena);
		}
		return;
	}
	/* For a request, that leaves the attribute out, and the pool's default too. */
	if (text_equal_nocase(text, "undefined") && text_after(command->attribute, "Request")) {
		return;
	}
	if (!text || !applies(submit, ad, command, at)) {
		return;
	}
	int64_t amount = command->unit_bytes ? submit_size(text, command->unit_bytes) : UNKNOWN;

	if (submit_field(at->key) == FIELD_GPU_CUDA) {
		amount = submit_cuda(text);
	}
	set_expression(submit, ad, command->attribute, at,
		       known(amount) ? arena_printf(submit->arena, "%" PRId64, amount) : text);
}

/* Whether the attribute NAME bears on where the job runs or what it costs. */
static bool affects_match(const struct submit *submit, const struct ad *ad, const char *name)
{
	return condor_rules_mention(submit->input->facts, name) ||
	       text_equal_nocase(name, "ConcurrencyLimits") || text_after_nocase(name, "Requ") ||
	       text_after_nocase(name, "GPUs") || text_after_nocase(name, "Allowed") ||
	       text_equal_nocase(name, "ProjectName") ||
	       expr_mention(ad_find(ad, "Requirements"), name) ||
	       expr_mention(ad_find(ad, "RequireGPUs"), name);
}

/* "+Name" sets any attribute, and "request_NAME" asks for a resource of the site's own. */
static void take_custom(struct submit *submit, struct ad *ad, const struct statement *at)
{
	const char *resource = submit_site_resource(at->key);
	const char *attribute = resource ? arena_printf(submit->arena, "Request%s", resource)
					 : text_after(at->key, "MY.");
	bool varied = submit->varies;

	if (attribute && submit_setting(submit, at->key) == at) {
		set_expression(submit, ad, attribute, at,
			       text_or(submit_value(submit, at->key), "undefined"));
		if (!affects_match(submit, ad, attribute)) {
			submit->varies = varied;
		}
	}
}

static void set_text(struct submit *submit, struct ad *ad, const char *attribute, const char *text)
{
	if (text) {
		ad_set_value(ad, attribute, value_string(text), submit->arena);
	}
}

/* As in condor_universe.h. The container universes are vanilla there. */
static const char *const universes[] = {[7] = "scheduler", [9] = "grid", "java",
					"parallel",	   "local",	 "vm"};

static int universe_number(const char *universe)
{
	for (size_t i = 0; i < COUNT_OF(universes); i++) {
		if (text_equal(universe, universes[i])) {
			return (int)i;
		}
	}
	return 5;
}

static void describe_job(struct submit *submit, struct job_class *job_class)
{
	const struct facts *facts = submit->input->facts;
	struct arena *arena = submit->arena;
	const char *universe = arena_lower(
		arena, text_or(submit_value(submit, "universe"),
			       text_or(condor_knob(facts, "DEFAULT_UNIVERSE"), "vanilla")));

	job_class->universe = universe;
	job_class->ad.base = expr_read(new_job, SYNTAX_SUBMIT, arena)->ad;
	ad_set_value(&job_class->ad, "ProcId", value_integer(submit->job_count), arena);
	ad_set_value(&job_class->ad, "JobUniverse", value_integer(universe_number(universe)),
		     arena);
	set_text(submit, &job_class->ad, "Owner", facts->user ? facts->user->name : NULL);
	set_text(submit, &job_class->ad, "User",
		 facts->user ? arena_printf(arena, "%s@%s", facts->user->name,
					    text_or(condor_knob(facts, "UID_DOMAIN"), ""))
			     : NULL);
	set_text(submit, &job_class->ad, "FileSystemDomain",
		 condor_knob(facts, "FILESYSTEM_DOMAIN"));
	set_text(submit, &job_class->ad, "ProjectName", submit_value(submit, "project_name"));
	set_text(submit, &job_class->ad, "AcctGroup", submit_value(submit, "accounting_group"));
	set_text(submit, &job_class->ad, "ConcurrencyLimits",
		 submit_value(submit, "concurrency_limits concurrency_limits_expr"));
}

/* Equal for jobs that machines cannot tell apart. */
static const char *class_key(const struct submit *submit, const struct job_class *job_class)
{
	struct arena *arena = submit->arena;
	struct buf key = {0};

	buf_printf(&key, "%s\n", job_class->universe);
	for (size_t i = 0; i < job_class->clause_count; i++) {
		buf_printf(&key, "%s\n", job_class->clauses[i].text);
	}
	for (size_t i = 0; i < job_class->ad.count; i++) {
		const struct attribute *item = &job_class->ad.items[i];

		if (affects_match(submit, &job_class->ad, item->name)) {
			buf_printf(&key, "%s %.*s %s\n", item->name, (int)item->expr->length,
				   item->expr->source,
				   text_or(value_text(ad_value(&job_class->ad, item->name, arena),
						      arena),
					   ""));
		}
	}
	return buf_finish(&key, arena);
}

struct job_class *submit_job_class(struct submit *submit)
{
	struct arena *arena = submit->arena;
	struct job_class *job_class = arena_alloc(arena, sizeof *job_class);

	job_class->first_job = submit->job_count;
	describe_job(submit, job_class);
	for (size_t i = 0; i < COUNT_OF(commands); i++) {
		take_command(submit, &job_class->ad, &commands[i]);
	}
	for (size_t i = 0; i < submit->setting_count; i++) {
		take_custom(submit, &job_class->ad, submit->settings[i]);
	}
	int64_t universe = ad_amount(&job_class->ad, "JobUniverse", arena); /* as of a queued job */

	if (universe > 0 && universe < (int64_t)COUNT_OF(universes) && universes[universe]) {
		job_class->universe = universes[universe];
	}
	submit->work += JOB_WORK + SETTING_WORK * submit->setting_count;
	submit_add_tested_attributes(submit, job_class);
	submit_add_clauses(submit, job_class);
	job_class->key = class_key(submit, job_class);

	struct map_entry *entry = map_enter(&submit->classes_by_key, arena, job_class->key);

	if (!entry->value) {
		entry->value = *ARENA_PUSH(arena, submit->classes, submit->class_count) = job_class;
	}
	return entry->value;
}
