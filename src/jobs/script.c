#include "jobs/script.h"

#include "base/embedded.h"
#include "base/text.h"
#include "model/job_lookup.h"
#include "session/job_ops.h"

#include <string.h>

/*
 * For each of the paths after $1 that is a file that starts with $1: a line with its place and when
 * it and any link to it last changed, then its text and a NUL. The time is ctime, which mv and
 * cp -p do not carry over.
 */
static const char read_files[] =
	"mark=$1 place=0; shift; for path; do "
	"if [ -f \"$path\" ] && [ -r \"$path\" ] && "
	"[ \"$(head -c ${#mark} -- \"$path\")\" = \"$mark\" ]; then "
	"echo $place $(stat -c %Z -- \"$path\") $(stat -L -c %Z -- \"$path\"); "
	"tr -d '\\000' <\"$path\" || exit; printf '\\000'; fi; place=$((place + 1)); done";

void script_search_start(struct script_search *search, const struct cluster *cluster,
			 const struct job *job, enum search_depth depth)
{
	const struct embedded_file *sample = embedded_find("data/demo/script.txt");

	script_search_fini(search);
	search->depth = depth;
	if (job_detail_of(job)->interactive) {
		search->trouble = "it is an interactive job, which has none";
	} else if (cluster_mode(cluster) == CLUSTER_LIVE) {
		struct facts facts = cluster_facts(cluster);

		search->stage = SEARCH_READING_COPIES;
		search->job = job_copy(job, &search->arena);
		search->first_submit_s = job_first_submit_s(&facts, job);
		kept_look_for(&search->copies, cluster, job->id);
	} else if (cluster_mode(cluster) == CLUSTER_DEMO && sample) {
		search->origin.command = arena_strdup(&search->arena, job_detail_of(job)->command);
		search->origin.script = sample->text;
	} else {
		search->trouble = "a recording holds no scripts";
	}
}

static struct words script_paths(struct script_search *search, const struct cluster *cluster)
{
	const struct job_ops *ops = cluster_job_ops(cluster);
	const struct job *job = &search->job;
	const struct sent_job *sent = search->kept ? &search->kept->sent : NULL;
	struct arena *arena = &search->arena;
	struct words paths = {0};

	if (sent && sent->path && cluster_is_here(cluster) && !search->kept->transport) {
		words_add(&paths, arena,
			  job_path(&(struct job){.directory = sent->directory}, sent->path, arena));
	} else if (!sent && ops->script_paths) {
		paths = ops->script_paths(job, &search->origin, arena);
	} else if (!sent && job->detail->script) {
		words_add(&paths, arena, job_path(job, job->detail->script, arena));
	}
	return paths;
}

static void start_reading_files(struct script_search *search, struct cluster *cluster)
{
	struct command_spec command = {0};

	search->paths = script_paths(search, cluster);
	search->stage = search->paths.count ? SEARCH_READING_FILES : SEARCH_OVER;
	if (search->stage == SEARCH_OVER) {
		return;
	}
	capture_plan_shell(&command, &search->arena, read_files);
	words_add(&command.argv, &search->arena,
		  text_or(cluster_job_ops(cluster)->script_mark, ""));
	words_add_all(&command.argv, &search->arena, search->paths);
	capture_start(&search->capture, cluster, &command, NULL);
}

static bool has_later_twin(struct job *const *items, size_t count, const struct job *job)
{
	for (size_t i = 0; i < count; i++) {
		if (items[i]->submit_s >= job->submit_s &&
		    items[i]->submit_s <= job->submit_s + 1 &&
		    text_equal(items[i]->directory, job->directory) &&
		    amount_scan(&(const char *){items[i]->id}) >
			    amount_scan(&(const char *){job->id})) {
			return true;
		}
	}
	return false;
}

/*
 * Slurm's times are whole seconds. A script is often written in the second in which it is
 * submitted, but a loop writes it again for the next job in that second too.
 */
static bool may_have_changed(const struct facts *facts, const struct job *job, int64_t changed_s)
{
	const struct job_list *past = facts->history, *mine = facts->my_jobs;
	int64_t submit_s = job_first_submit_s(facts, job);

	if (!known(changed_s) || changed_s != submit_s) {
		return !known(changed_s) || changed_s > submit_s;
	}
	return (past && has_later_twin(past->items, past->count, job)) ||
	       (mine && (has_later_twin(mine->items, mine->count, job) ||
			 has_later_twin(mine->ended, mine->ended_count, job)));
}

static void take_files(struct script_search *search, const struct facts *facts)
{
	struct job_origin *origin = &search->origin;
	struct arena *arena = &search->arena;
	const char *at = buf_text(&search->capture.output),
		   *end = at + search->capture.output.length;

	for (const char *text; at < end && (text = strchr(at, '\n')); at += strlen(at) + 1) {
		struct words words =
			words_split(arena, arena_strndup(arena, at, (size_t)(text - at)), " ");
		int64_t place = words.count ? amount_parse(words.items[0]) : UNKNOWN;
		int64_t changed_s = words.count == 3 ? max64(amount_parse(words.items[1]),
							     amount_parse(words.items[2]))
						     : UNKNOWN;

		if (place >= 0 && (size_t)place < search->paths.count && text[1]) {
			*ARENA_PUSH(arena, origin->files, origin->file_count) =
				(struct script_file){
					search->paths.items[place], arena_strdup(arena, text + 1),
					may_have_changed(facts, &search->job, changed_s)};
		}
	}
}

static void collect(struct script_search *search, const struct cluster *cluster)
{
	struct facts facts = cluster_facts(cluster);
	const char *output = buf_text(&search->capture.output);
	struct error err;
	bool answered = capture_succeeded(&search->capture, &err);

	if (answered && search->stage == SEARCH_ASKING) {
		cluster_job_ops(cluster)->read_origin_reply(
			&search->job, search->attempt - 1, output, &search->origin, &search->arena);
	} else if (answered) {
		take_files(search, &facts);
	}
	if (search->stage != SEARCH_ASKING) {
		search->stage = SEARCH_OVER;
	}
	task_fini(&search->capture);
}

static void ask_next(struct script_search *search, struct cluster *cluster)
{
	const struct job_ops *ops = cluster_job_ops(cluster);
	struct facts facts = cluster_facts(cluster);
	struct command_spec command = {0};

	if (search->depth == SEARCH_QUICK && search->origin.script &&
	    (search->kept || search->job.detail->output)) {
		search->stage = SEARCH_OVER;
		return;
	}
	enum query_plan plan =
		ops->plan_origin_query
			? ops->plan_origin_query(&facts, &search->job, &search->origin,
						 search->attempt++, &search->arena, &command)
			: PLAN_NONE_LEFT;

	if (plan == PLAN_MADE) {
		capture_start(&search->capture, cluster, &command, NULL);
	} else if (plan == PLAN_NONE_LEFT) {
		start_reading_files(search, cluster);
	}
}

bool script_search_advance(struct script_search *search, struct cluster *cluster)
{
	if (search->stage == SEARCH_READING_COPIES) {
		if (!kept_read_advance(&search->copies)) {
			return false;
		}
		search->stage = SEARCH_ASKING;
		search->kept = kept_of(&search->copies, &search->job, search->first_submit_s);
		search->origin.sent = search->kept ? &search->kept->sent : NULL;
		search->origin.script = search->kept ? search->kept->sent.script : NULL;
	}
	while (search->stage != SEARCH_OVER) {
		if (!search->capture.child) {
			ask_next(search, cluster);
		} else if (task_has_ended(&search->capture)) {
			collect(search, cluster);
		} else {
			return false;
		}
	}
	return true;
}

void script_search_fini(struct script_search *search)
{
	task_fini(&search->capture);
	kept_reading_fini(&search->copies);
	arena_fini(&search->arena);
	*search = (struct script_search){0};
}

static const char *explain_absence(const struct script_search *search, const struct job *job,
				   const struct restated *restated, struct arena *arena)
{
	const char *why = text_or(search->trouble, search->copies.trouble);

	if (!why && search->origin.file_count > 1 && restated->doubt) {
		why = arena_printf(arena, "it could be %s or %s", search->origin.files[0].path,
				   search->origin.files[1].path);
	} else if (!why && search->paths.count) {
		why = "the scheduler has no copy, and its file is gone or cannot be read";
	} else if (!why) {
		why = "the scheduler has no copy, and does not report which file it was";
	}
	return arena_printf(arena, "The script of job %s is not available: %s.%s%s%s", job->id, why,
			    search->origin.command ? " It was submitted as '" : "",
			    text_or(search->origin.command, ""),
			    search->origin.command ? "'." : "");
}

static struct restated restate(const struct script_search *search, const struct cluster *cluster,
			       const struct job *job, struct arena *arena)
{
	const struct job_origin *origin = &search->origin;
	const struct job_ops *ops = cluster_job_ops(cluster);
	struct facts facts = cluster_facts(cluster);
	struct restated restated = ops->restate ? ops->restate(&facts, job, origin,
							       cluster_environment(cluster), arena)
						: restated_plainly(job, origin);

	if (!restated.script || search->trouble) {
		const char *why = explain_absence(search, job, &restated, arena);
		bool is_outage = ops->plan_origin_query &&
				 cluster_source_status(cluster, SOURCE_HISTORY).error;

		return (struct restated){
			.doubt = is_outage ? arena_printf(arena,
							  "%s The accounting database did not "
							  "answer; try again when it does.",
							  why)
					   : why};
	}
	if (!origin->script && restated.file && restated.file->changed) {
		restated.doubt = arena_printf(
			arena,
			"The scheduler has no copy of its script, and %s may have changed since "
			"it was submitted.",
			restated.file->path);
	}
	return restated;
}

struct restated script_restate(const struct script_search *search, const struct cluster *cluster,
			       const struct job *job, struct arena *arena)
{
	const struct job_origin *origin = &search->origin;
	struct restated restated = restate(search, cluster, job, arena);
	const struct script_file *file =
		origin->sent && origin->file_count ? origin->files : restated.file;

	if (restated.script && origin->script && file && !text_equal(file->text, origin->script)) {
		words_printf(&restated.notes, arena,
			     "%s has changed since. This is the script as it was "
			     "submitted, without those changes.",
			     file->path);
	}
	return restated;
}

struct restated script_as_found(const struct script_search *search, const struct cluster *cluster,
				const struct job *job, struct arena *arena)
{
	if (search->origin.script) {
		return (struct restated){.script = search->origin.script};
	}
	struct restated restated = restate(search, cluster, job, arena);
	const struct script_file *file = restated.file;

	if (file) {
		return (struct restated){
			.script = file->text,
			.doubt = text_or(
				restated.doubt,
				arena_printf(arena, "The script is %s as it is now.", file->path))};
	}
	return (struct restated){.script = restated.script, .doubt = restated.doubt};
}
