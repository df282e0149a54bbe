#include "adapter/sbatch_options.h"

#include "adapter/pbs/qsub/script.h"
#include "adapter/slurm/common/values.h"
#include "adapter/slurm/sbatch/request.h"
#include "adapter/slurm/slurm.h"
#include "base/text.h"

#include <fnmatch.h>
#include <string.h>
#include <time.h>

/* In a script these would change what sbatch prints, when it returns, or where the job goes. */
#define OPTIONS_OF_SBATCH_ITSELF \
	"clusters,help,parsable,quiet,test-only,usage,verbose,version,wait,wrap"

bool sbatch_spelling_at(size_t index, struct sbatch_spelling *spelling)
{
	if (index >= sbatch_option_count) {
		return false;
	}
	const struct sbatch_option *option = &sbatch_options[index];

	*spelling =
		(struct sbatch_spelling){option->name, option->letter, option->type != VALUE_NONE,
					 option->flags & OPTION_MAY_BE_BARE};
	if (slurm_list_has(OPTIONS_OF_SBATCH_ITSELF, option->name)) {
		spelling->name = NULL;
	}
	return true;
}

const char *sbatch_option_text(const char *name, const char *value, struct arena *arena)
{
	return sbatch_spell(sbatch_option_exactly(name), value, arena);
}

static struct script script_of_options(const char *text, struct arena *arena)
{
	return script_of_text(arena_printf(arena, "#!/bin/sh\n" SBATCH_MARK " %s\ntrue\n", text),
			      arena);
}

static const struct finding *first_problem(const struct script *script)
{
	const struct check_result *result = &script->report->result;

	for (size_t i = 0; i < result->finding_count; i++) {
		if (result->findings[i].severity > SEVERITY_NOTE) {
			return &result->findings[i];
		}
	}
	return NULL;
}

static bool is_sure(enum option_id id, const char *value, struct arena *arena)
{
	struct script script = script_of_options(sbatch_spell(OPTION(id), value, arena), arena);

	script_check_meaning(&script);
	return *value && !first_problem(&script);
}

int64_t sbatch_sure_time_s(const char *text, struct arena *arena)
{
	return is_sure(OPT_TIME, text, arena) ? sbatch_time_s(text) : UNKNOWN;
}

int64_t sbatch_sure_bytes(const char *text, struct arena *arena)
{
	return is_sure(OPT_MEM, text, arena) ? sbatch_bytes(text) : UNKNOWN;
}

const char *sbatch_split_gres(const char *list, struct gpu_request *gpus, struct arena *arena)
{
	struct words items = words_split(arena, list, ","), others = {0};
	struct sbatch_gres gres;

	*gpus = (struct gpu_request){.count = UNKNOWN};
	for (size_t i = 0; i < items.count; i++) {
		if (sbatch_gres(items.items[i], NULL, &gres, arena) &&
		    text_equal(gres.name, RESOURCE_GPU) && !known(gpus->count)) {
			*gpus = (struct gpu_request){gres.count, gres.type, GPUS_PER_NODE};
		} else {
			words_add(&others, arena, items.items[i]);
		}
	}
	return text_or(words_join(arena, others, ","), NULL);
}

/* A --gres without GPUs and --exclusive=user are not what their fields hold. */
static bool belongs_in_field(const struct directive *directive, struct arena *arena)
{
	const struct sbatch_option *option = directive->option;
	struct gpu_request gpus;

	if (option == OPTION(OPT_GRES)) {
		sbatch_split_gres(directive->value, &gpus, arena);
		return known(gpus.count);
	}
	return option->field && !(option == OPTION(OPT_EXCLUSIVE) && directive->value);
}

/* Of an option that is given twice, the last counts, but kinds of mail add up. */
static bool read_options(const char *text, struct native *options, struct arena *arena,
			 struct error *err)
{
	struct script script = script_of_options(text, arena);
	const struct finding *complaint = first_problem(&script);
	struct words mail = {0};

	if (text_has_control(text, "\t") || script.part_count > 1) {
		return error_set(err, "it must be one line of options, for one job");
	}
	if (complaint) {
		return error_set(err, "%s %s", complaint->message, text_or(complaint->fix, ""));
	}
	for (size_t i = 0; i < script.count; i++) {
		const struct directive *directive = &script.directives[i];
		const struct sbatch_option *option = directive->option;
		const char *value = directive->value;

		if (option->flags & OPTION_OF_SITE ||
		    slurm_list_has(OPTIONS_OF_SBATCH_ITSELF, option->name)) {
			return error_set(err, "berth cannot write --%s in a script", option->name);
		}
		if (option != OPTION(OPT_DEPENDENCY) && belongs_in_field(directive, arena)) {
			return error_set(err, "--%s has its own field, %s", option->name,
					 field_spec(option->field)->label);
		}
		if (option == OPTION(OPT_MAIL_TYPE)) {
			words_add(&mail, arena, value);
			value = words_join(arena, mail, ",");
		}
		if (directive == script_find(&script, 0, option)) {
			native_add(options, arena, arena_printf(arena, "--%s", option->name),
				   value);
		}
	}
	return true;
}

/* qsub has four of Slurm's conditions, with no delay and no "or". */
static const char *pbs_dependency(const char *value, struct arena *arena)
{
	struct words conditions = words_split(arena, value, ",");

	for (size_t i = 0; i < conditions.count; i++) {
		struct words parts = words_split(arena, conditions.items[i], ":");

		if (parts.count == 1 && known(amount_parse(parts.items[0]))) {
			conditions.items[i] = arena_printf(arena, "afterany:%s", parts.items[0]);
		} else if (parts.count < 2 || strpbrk(conditions.items[i], "+?_") ||
			   !slurm_list_has("after,afterany,afterok,afternotok", parts.items[0])) {
			return NULL;
		}
	}
	return words_join(arena, conditions, ",");
}

static const char *pbs_date(const char *value, int64_t now_s, struct arena *arena)
{
	int64_t start_s = sbatch_date_s(value, now_s);
	char date[sizeof "YYYYMMDDhhmm.ss"];
	struct tm local;

	/* Both take a time of day that has passed for tomorrow's. */
	if (fnmatch("[0-2][0-9]:[0-5][0-9]", value, 0) == 0) {
		return replace_one(value, ":", "", arena);
	}
	return known(start_s) && localtime_r(&(time_t){start_s}, &local) &&
			       strftime(date, sizeof date, "%Y%m%d%H%M.%S", &local)
		       ? arena_strdup(arena, date)
		       : NULL;
}

static void translate_export(const char *value, struct native *out, struct arena *arena)
{
	struct words all = words_split(arena, value, ","), named = {0};

	for (size_t i = 0; i < all.count; i++) {
		if (text_equal_nocase(all.items[i], "ALL")) {
			native_add(out, arena, "-V", NULL);
		} else if (!text_equal_nocase(all.items[i], "NONE")) {
			words_add(&named, arena, all.items[i]);
		}
	}
	if (named.count) {
		native_add(out, arena, "-v", words_join(arena, named, ","));
	}
}

/* Those that converting a job leaves out, since they mean nothing on another cluster. */
static bool translate_for_pbs(struct native_pair option, int64_t now_s, struct native *out,
			      struct arena *arena)
{
	const char *key = NULL, *value = NULL;

	if (text_equal(option.key, "--export")) {
		translate_export(option.value, out, arena);
		return true;
	}
	if (text_equal(option.key, "--dependency")) {
		key = "-W depend";
		value = pbs_dependency(option.value, arena);
	} else if (text_equal(option.key, "--begin")) {
		key = "-a";
		value = pbs_date(option.value, now_s, arena);
	}
	if (value) {
		native_add(out, arena, key, value);
	}
	return value != NULL;
}

/* Mail, the file for errors, the directory and a hold go as in "berth convert". */
static bool translate_extra(const struct adapter *adapter, struct native_pair option,
			    struct request *request, struct arena *arena)
{
	const struct convert_ops *to = adapter->convert_ops;
	struct converted_job job = {arena, "", .request = {.name = request->name}};
	enum job_extra extra = 0;

	while (extra < EXTRA_COUNT &&
	       !text_equal(option.key, slurm_convert_ops.extra_keys[extra])) {
		extra++;
	}
	if (extra == EXTRA_COUNT || !to->extra_keys[extra]) {
		return false;
	}
	job.request.array = extra == EXTRA_ERRORS ? request->array : NULL;
	job.extras[extra] = text_or(option.value, "");
	slurm_convert_ops.import_job(&job);
	to->export_job(&job);
	if (job.extras[extra]) {
		native_add(&request->native, arena, to->extra_keys[extra],
			   text_or(job.extras[extra], NULL));
	} else if (extra == EXTRA_DIRECTORY) {
		request->body = job.request.body;
	}
	return !job.omission_count;
}

void request_add_option(struct request *request, struct native_pair option, struct arena *arena)
{
	struct native old = request->native;

	/* Both lists are new, since copies of a request share them. */
	request->native = (struct native){0};
	for (size_t i = 0; i < old.count; i++) {
		if (!text_equal(old.items[i].key, option.key)) {
			native_add(&request->native, arena, old.items[i].key, old.items[i].value);
		}
	}
	native_add(&request->native, arena, option.key, option.value);
	request->added = words_without(arena, request->added, option.key);
	words_add(&request->added, arena, option.key);
}

bool sbatch_options_apply(const struct adapter *adapter, const struct facts *facts,
			  const char *text, enum options_target target, struct request *request,
			  struct arena *arena, struct error *err)
{
	const char *mark = adapter_by_commands(adapter)->convert_ops->mark;
	struct native options = {0};

	if (*text && !read_options(text, &options, arena, err)) {
		return false;
	}
	for (size_t i = 0; i < options.count; i++) {
		struct native_pair option = options.items[i];

		if (text_equal(mark, SBATCH_MARK)) {
			request_add_option(request, option, arena);
		} else if (target != FOR_NEW_SCRIPT) {
			return error_set(err, "on %s, %s can be set only for a new script",
					 adapter->title, option.key);
		} else if (!(text_equal(mark, PBS_MARK) &&
			     translate_for_pbs(option, facts->now_s, &request->native, arena)) &&
			   !translate_extra(adapter, option, request, arena)) {
			return error_set(err, "%s has nothing like %s", adapter->title,
					 sbatch_option_text(option.key + 2, option.value, arena));
		}
	}
	return true;
}

const char *sbatch_options_follow(const char *text, struct native before, struct native after,
				  struct arena *arena)
{
	struct native typed = {0};
	struct words kept = {0};
	struct error ignored;
	bool changes = false;

	if (*text && !read_options(text, &typed, arena, &ignored)) {
		return text;
	}
	for (size_t i = 0; i < typed.count; i++) {
		const struct native_pair *own = &typed.items[i],
					 *old = FIND_BY(before.items, before.count, key, own->key),
					 *now = FIND_BY(after.items, after.count, key, own->key);

		if (old && (!now || !text_equal(old->value, now->value))) {
			own = now;
			changes = true;
		}
		if (own) {
			words_add(&kept, arena,
				  sbatch_option_text(own->key + 2, own->value, arena));
		}
	}
	for (size_t i = 0; i < after.count; i++) {
		const char *key = after.items[i].key, *name = text_after(key, "--");

		if (name && sbatch_option_exactly(name) &&
		    !FIND_BY(before.items, before.count, key, key)) {
			words_add(&kept, arena,
				  sbatch_option_text(name, after.items[i].value, arena));
			changes = true;
		}
	}
	return changes ? words_join(arena, kept, " ") : text;
}
