/* The rules of a site's own filter, as its profile states them. */
#include "adapter/slurm/filter/filtering.h"
#include "base/text.h"

static const struct directive *find_given(const struct filtering *job, const struct part *part,
					  const char *name)
{
	const struct directive *found = NULL;

	/* By name, since it may be a plugin's. */
	for (size_t i = 0; i < job->script.count; i++) {
		const struct directive *directive = &job->script.directives[i];

		if (text_equal(directive->option->name, text_after(name, "--")) &&
		    directive_reaches(directive, part->index)) {
			found = directive;
		}
	}
	return found;
}

static bool is_among(struct words names, const char *name)
{
	return !names.count || (name && words_contain_nocase(names, name));
}

static bool names_a_queue(const struct filtering *job, struct words queues, const char *list)
{
	struct words names = words_split(job->arena, list, ",");

	for (size_t i = 0; i < names.count; i++) {
		if (words_contain(queues, names.items[i])) {
			return true;
		}
	}
	return !queues.count;
}

static bool holds(const struct filtering *job, const struct part *part,
		  const struct filter_condition *when)
{
	struct request request = filtered_request(job, part);
	struct job_assoc assoc = filtered_assoc(job, part);

	for (size_t i = 0; i < when->without.count; i++) {
		if (find_given(job, part, when->without.items[i])) {
			return false;
		}
	}
	return names_a_queue(job, when->queues,
			     text_or(request.queue, assoc.queue ? assoc.queue->name : NULL)) &&
	       is_among(when->accounts, assoc.account) &&
	       is_among(when->qos_names,
			text_or(request.qos, assoc.qos ? assoc.qos->name : NULL)) &&
	       is_among(when->gpu_types, request.gpus.type) &&
	       (when->gpus == FILTER_ANY_JOB ||
		(when->gpus == FILTER_WITH_GPUS) == (request.gpus.count > 0)) &&
	       (!when->longer_than_s || request.wall_s > when->longer_than_s) &&
	       (!when->at_most_s || (request.wall_s && request.wall_s <= when->at_most_s));
}

static struct finding *object(struct filtering *job, enum field field, const char *what,
			      const char *says)
{
	struct report *report = job->script.report;

	report_raise(report, VERDICT_REFUSED);
	return report_add(report, RULE_SITE_RULE, field, "%s%s%s", what, says ? " " : "",
			  text_or(says, ""));
}

/* What the job would get for OPTION if the site let it go without; NULL if berth cannot say. */
static const char *usual_value(const struct filtering *job, const struct part *part,
			       const struct sbatch_option *option)
{
	struct job_assoc assoc = filtered_assoc(job, part);
	const struct queue *queue = assoc.queue;

	switch (OPTION_ID(option)) {
	case OPT_PARTITION:
		return queue ? queue->name : NULL;
	case OPT_ACCOUNT:
		return assoc.account;
	case OPT_QOS:
		return assoc.qos ? assoc.qos->name : NULL;
	case OPT_TIME:
		return sbatch_format_time(queue ? limit_or(queue->default_wall_s, HOUR_S) : HOUR_S,
					  job->arena);
	default:
		return NULL;
	}
}

void filter_require(struct filtering *job, const struct part *part,
		    const struct sbatch_option *option, const char *says)
{
	const char *value = usual_value(job, part, option);
	struct finding *finding = object(
		job, option->field,
		arena_printf(job->arena, "This site requires --%s for such a job.", option->name),
		says);

	finding->part = part->index;
	finding->fix = arena_printf(job->arena, "Add %s.", sbatch_spell(option, value, job->arena));
	if (value) {
		finding->edits = script_set(&job->script, part->index, NULL, option, value);
	}
}

static void check_options(struct filtering *job, const struct part *part,
			  const struct filter_rule *rule)
{
	for (size_t i = 0; i < rule->required.count; i++) {
		const char *name = text_after(rule->required.items[i], "--");
		const struct sbatch_option *option = sbatch_option_exactly(name);

		if (!find_given(job, part, rule->required.items[i])) {
			filter_require(job, part,
				       option ? option
					      : &(struct sbatch_option){.name = name,
									.flags = OPTION_OF_SITE},
				       rule->says);
		}
	}
	for (size_t i = 0; i < rule->forbidden.count; i++) {
		const struct directive *given = find_given(job, part, rule->forbidden.items[i]);

		if (given) {

			script_blame(
				&job->script, given,
				object(job, given->option->field,
				       arena_printf(job->arena,
						    "This site does not allow %s for such a job.",
						    rule->forbidden.items[i]),
				       rule->says));
		}
	}
}

static void check_time(struct filtering *job, const struct part *part,
		       const struct filter_rule *rule)
{
	int64_t wall_s = filtered_request(job, part).wall_s;

	if (rule->max_wall_s && wall_s > rule->max_wall_s) {
		struct finding *finding =
			object(job, FIELD_TIME,
			       arena_printf(job->arena, "This site allows such a job at most %s.",
					    format_long_duration(rule->max_wall_s).text),
			       rule->says);

		finding->fix = "Ask for less time.";
		finding->overage = (struct overage){RESOURCE_WALL, SCOPE_JOB, wall_s,
						    rule->max_wall_s, "the site's submit filter"};
	}
}

/* The field that a flat refusal turns on, so that a fix is sought there. */
static enum field main_field(const struct filter_condition *when)
{
	if (when->qos_names.count) {
		return FIELD_QOS;
	}
	if (when->queues.count) {
		return FIELD_QUEUE;
	}
	return when->longer_than_s || when->at_most_s ? FIELD_TIME : FIELD_NONE;
}

static void impose(struct imposed *imposed, const struct imposed *sets)
{
	imposed->queue = text_or(sets->queue, imposed->queue);
	imposed->account = text_or(sets->account, imposed->account);
	imposed->qos = text_or(sets->qos, imposed->qos);
	if (sets->wall_s) {
		imposed->wall_s = sets->wall_s;
	}
	if (sets->sharing) {
		imposed->sharing = sets->sharing;
	}
}

void filter_apply_site_rules(struct filtering *job, const struct filter_rules *rules)
{
	struct report *report = job->script.report;

	for (const struct part *part = job->parts; part < job->parts + job->script.part_count;
	     part++) {
		report->request = &part->request;
		report->part = part->index;
		for (size_t i = 0; i < rules->count; i++) {
			const struct filter_rule *rule = &rules->items[i];

			if (!holds(job, part, &rule->when)) {
				continue;
			}
			if (rule->refuses) {
				object(job, main_field(&rule->when),
				       "This site does not accept such a job.", rule->says);
			}
			check_options(job, part, rule);
			check_time(job, part, rule);
			if (job->script.part_count == 1) { /* the changes would reach every part */
				impose(&job->imposed, &rule->sets);
			}
		}
	}
}
