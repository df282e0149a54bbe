#include "adapter/slurm/resubmit/submit_line.h"

#include "adapter/slurm/common/values.h"
#include "adapter/slurm/resubmit/job_record.h"
#include "base/text.h"

#include <string.h>

enum { MAX_READINGS = 1000, MAX_TRIES = 20000, MAX_OPTIONS = 200, MAX_PATH_WORDS = 8 };

/* Options of sbatch that many other programs have too. */
#define COMMON_OPTIONS "verbose,quiet,output,error,input,wait,profile,batch,network,priority"

/* What the job's record says of an option. */
enum support { CONTRADICTED, UNCHECKED, DEFAULT_ANYWAY, CONFIRMED };

struct reader_state {
	const struct job *job;
	const struct job_origin *origin;
	const char *wrapped; /* by the scheduler's copy of the script */
	const char *line;
	struct words words; /* the line, split at every blank */
	size_t *offsets;    /* of each in the line, and one past the last */
	struct given_option options[MAX_OPTIONS];
	size_t tries;
	struct submit_lines found;
	struct arena *arena;
};

/* One option in a word, which may bundle several. */
struct option_start {
	const struct sbatch_option *option; /* NULL if the word has none there */
	const char *attached;		    /* the start of its value, if that is in the word */
	const char *next_letter;	    /* of the bundle, after a flag */
	bool is_unknown, is_full_name;
};

bool submit_line_is_interactive(const char *line)
{
	const char *end = line ? line + strcspn(line, " ") : NULL, *name = end;

	while (name != line && name[-1] != '/') {
		name--;
	}
	return line && (text_after(name, "srun") || text_after(name, "salloc"));
}

const char *submit_line_value(const struct submit_line *line, const char *name)
{
	for (size_t i = line->option_count; i-- > 0;) {
		if (text_equal(line->options[i].option->name, name)) {
			return line->options[i].value;
		}
	}
	return NULL;
}

bool submit_line_same_path(const char *recorded, const char *given)
{
	size_t whole = strlen(recorded), part = strlen(given);

	return text_equal(recorded, given) ||
	       (part && whole > part && *given != '/' && recorded[whole - part - 1] == '/' &&
		text_equal(recorded + whole - part, given));
}

const char *submit_line_wrapped(const char *script, struct arena *arena)
{
	const char *body = script ? text_after(script, SBATCH_WRAP_HEAD) : NULL;

	return body && *body ? arena_strndup(arena, body, strlen(body) - 1) : NULL;
}

static bool is_named(const struct sbatch_option *option, const char *name)
{
	return text_equal(option->name, name);
}

/* One that berth does not know is not in the table. */
static enum option_id id_of(const struct sbatch_option *option)
{
	return sbatch_option_by_name(option->name) == option ? OPTION_ID(option) : OPT_NAMED_COUNT;
}

/* What the job's record has for an option of free text; NULL if it does not tell. */
static const char *recorded_text(const struct reader_state *in, const struct sbatch_option *option)
{
	switch (id_of(option)) {
	case OPT_JOB_NAME:
		return in->job->name;
	case OPT_CHDIR:
		return in->job->directory;
	case OPT_OUTPUT:
		return native_get(in->origin->record, "StdOut");
	case OPT_ERROR:
		return native_get(in->origin->record, "StdErr");
	case OPT_CONSTRAINT:
		return text_or(native_get(in->origin->record, "Constraints"), NULL);
	default:
		if (is_named(option, "comment")) {
			return native_get(in->origin->record, "Comment");
		}
		return is_named(option, "wrap") ? in->wrapped : NULL;
	}
}

/* The line from FROM, which points into the word AT, to the end of the word before END. */
static const char *span(const struct reader_state *in, size_t at, const char *from, size_t end)
{
	size_t start = in->offsets[at] + (size_t)(from - in->words.items[at]);

	return arena_strndup(in->arena, in->line + start, in->offsets[end] - 1 - start);
}

/* The first end after LAST at which the value that starts at FROM is RECORDED; or 0. */
static size_t next_match(const struct reader_state *in, const struct sbatch_option *option,
			 size_t at, const char *from, size_t last)
{
	const char *recorded = recorded_text(in, option);
	size_t start = in->offsets[at] + (size_t)(from - in->words.items[at]);
	size_t length = recorded ? strlen(recorded) : 0;

	for (size_t end = last + 1;
	     recorded && end <= in->words.count && in->offsets[end] - 1 - start <= length; end++) {
		if ((option->type == VALUE_PATH || in->offsets[end] - 1 - start == length) &&
		    submit_line_same_path(recorded, span(in, at, from, end))) {
			return end;
		}
	}
	return 0;
}

static enum support support_if(bool agrees)
{
	return agrees ? CONFIRMED : CONTRADICTED;
}

/* A site may round a count up, but not down. */
static enum support support_of_count(int64_t asked, int64_t had)
{
	if (!known(had) || !known(asked)) {
		return UNCHECKED;
	}
	return asked == 1 ? DEFAULT_ANYWAY : support_if(asked <= had);
}

static int64_t recorded_or(const struct reader_state *in, const char *resource, int64_t fallback)
{
	int64_t amount = slurm_recorded_amount(in->origin, resource);

	return known(amount) ? amount : fallback;
}

/* VALUE may be only the first word of the option's value. */
static enum support support_of(const struct reader_state *in, const struct sbatch_option *option,
			       const char *value)
{
	const struct job *job = in->job;
	const char *recorded = recorded_text(in, option);
	int64_t cpus = recorded_or(in, RESOURCE_CPU, job->cpus);
	int64_t bytes = recorded_or(in, RESOURCE_MEMORY, job->mem_bytes);
	int64_t nodes = recorded_or(in, RESOURCE_NODE, job->node_count);

	if (option == OPTION(OPT_JOB_NAME) && text_equal(value, "wrap")) {
		return DEFAULT_ANYWAY;
	}
	if (!value || recorded) {
		return value ? support_if(strstr(recorded, value) != NULL) : UNCHECKED;
	}
	if (sbatch_expects(option, value, in->arena) && option->type != VALUE_TEXT) {
		return CONTRADICTED;
	}
	switch (id_of(option)) {
	case OPT_PARTITION:
		return support_if(text_equal(value, job->queue) ||
				  slurm_list_has(value, text_or(job->queue, "")));
	case OPT_ACCOUNT:
		return support_if(text_equal_nocase(value, job->account));
	case OPT_QOS:
		return support_if(text_equal(value, job->qos) ||
				  slurm_list_has(value, text_or(job->qos, "")));
	case OPT_TIME:
		if (sbatch_time_s(value) ==
		    amount_parse(native_get(in->origin->record, "DefaultTime"))) {
			return DEFAULT_ANYWAY;
		}
		return support_if(job->wall_s.kind != LIMIT_SET ||
				  job->wall_s.value == sbatch_time_s(value));
	case OPT_ARRAY:
		return support_if(job->group != NULL);
	case OPT_CPUS_PER_TASK:
	case OPT_NTASKS:
		return support_of_count(sbatch_count(value), cpus);
	case OPT_NODES:
		return support_of_count(amount_scan(&value), nodes);
	case OPT_GPUS:
	case OPT_GRES:
		return job->gpus > 0 ? CONFIRMED : UNCHECKED;
	case OPT_MEM:
		return bytes > 0 && sbatch_bytes(value) > 0
			       ? support_if(bytes == amount_multiply(sbatch_bytes(value), nodes))
			       : UNCHECKED;
	default:
		return UNCHECKED;
	}
}

static struct option_start short_option_at(const char *letter)
{
	struct option_start start = {.option = sbatch_option_by_letter(*letter)};
	const char *rest = *letter && letter[1] ? letter + 1 : NULL;

	if (start.option && start.option->type == VALUE_NONE) {
		start.next_letter = rest;
	} else {
		start.attached = rest;
	}
	return start;
}

static struct option_start option_at(const struct reader_state *in, size_t at)
{
	const char *word = in->words.items[at], *equals = strchr(word, '=');

	if (word[0] != '-' || !word[1] || text_equal(word, "--")) {
		return (struct option_start){0};
	}
	if (word[1] != '-') {
		return short_option_at(word + 1);
	}
	const char *name = arena_strcut(in->arena, word + 2, "=");
	struct option_start start = {.option = sbatch_option_by_name(name),
				     .attached = equals ? equals + 1 : NULL};

	if (!start.option) { /* a plugin's, or a later release's */
		struct sbatch_option unknown = {.name = name, .type = VALUE_TEXT};

		start.option = arena_copy(in->arena, &unknown, sizeof unknown);
		start.is_unknown = true;
	}
	start.is_full_name = text_equal(start.option->name, name);
	return start;
}

static bool needs_value(const struct sbatch_option *option)
{
	return option->type != VALUE_NONE && !(option->flags & OPTION_MAY_BE_BARE);
}

static bool set_same_field(const struct sbatch_option *a, const struct sbatch_option *b)
{
	return a && (a == b || (a->field != FIELD_NONE && a->field == b->field));
}

/* If so, the record may show the other one, as in -n 4 --wrap "mpirun -n 4". */
static bool is_given_twice(const struct reader_state *in, const struct sbatch_option *option)
{
	const struct submit_line *latest = &in->found.items[in->found.count - 1];
	size_t count = 0;

	for (size_t i = 0; i < latest->option_count; i++) {
		count += set_same_field(latest->options[i].option, option);
	}
	return count > 1;
}

/*
 * Whether the word AT, from which a reading has just been found, is surely sbatch's, and not more
 * of the value of the option at DEPTH. A wrapped command is full of options, and an exported
 * variable can hold some; other values hardly do.
 */
static bool ends_value(const struct reader_state *in, size_t depth, size_t at)
{
	const struct sbatch_option *open = in->options[depth].option;
	struct option_start next = option_at(in, at);

	while (next.next_letter) { /* only the last of a bundle can have a value */
		next = short_option_at(next.next_letter);
	}
	const char *value = next.attached;

	if (!next.option || next.is_unknown || is_given_twice(in, next.option)) {
		return false;
	}
	if (!value && needs_value(next.option) && at + 1 < in->words.count) {
		value = in->words.items[++at];
	}
	enum support support = support_of(in, next.option, value);

	if (value && support != DEFAULT_ANYWAY && recorded_text(in, next.option)) {
		support = support_if(next_match(in, next.option, at, value, at) != 0);
	}
	if (is_named(open, "wrap")) {
		return support == CONFIRMED;
	}
	if (support == UNCHECKED && is_named(open, "export")) {
		return (value && next.option->type == VALUE_PATH && strchr(value, '%')) ||
		       (value && next.option == OPTION(OPT_DEPENDENCY)) ||
		       (next.is_full_name && !slurm_list_has(COMMON_OPTIONS, next.option->name));
	}
	return support != CONTRADICTED;
}

static bool may_hold_blanks(const struct sbatch_option *option)
{
	switch (option->type) {
	case VALUE_NAME:
		return option->field == FIELD_NONE || option->field == FIELD_FEATURES;
	case VALUE_TEXT:
	case VALUE_PATH:
	case VALUE_DATE:
	case VALUE_HOSTS:
		return true;
	default:
		return false;
	}
}

static bool may_go_on(struct reader_state *in, size_t depth)
{
	bool spent =
		++in->tries > MAX_TRIES || in->found.count >= MAX_READINGS || depth >= MAX_OPTIONS;

	in->found.incomplete = in->found.incomplete || spent;
	return !spent;
}

static void add_reading(struct reader_state *in, size_t depth, const char *path, size_t after)
{
	struct submit_line line = {
		.options = arena_copy(in->arena, in->options, (depth + 1) * sizeof *in->options),
		.option_count = depth,
		.path = path,
		.arguments = words_from(in->words, after),
	};

	for (size_t i = 0; i < depth; i++) {
		line.contradicted = line.contradicted ||
				    support_of(in, line.options[i].option, line.options[i].value) ==
					    CONTRADICTED;
	}
	*ARENA_PUSH(in->arena, in->found.items, in->found.count) = line;
}

/* The script's path starts at the word AT. sbatch takes none with --wrap. */
static void read_operands(struct reader_state *in, size_t depth, size_t at)
{
	struct submit_line so_far = {.options = in->options, .option_count = depth};

	if (at == in->words.count) {
		add_reading(in, depth, NULL, at);
	} else if (!submit_line_value(&so_far, "wrap") && *in->words.items[at]) {
		for (size_t end = at + 1; end <= in->words.count && end <= at + MAX_PATH_WORDS;
		     end++) {
			add_reading(in, depth, span(in, at, in->words.items[at], end), end);
		}
	}
}

/* NOLINTBEGIN(misc-no-recursion): MAX_OPTIONS bounds the depth. */
static void read_from(struct reader_state *in, size_t depth, size_t at);

static void read_value(struct reader_state *in, size_t depth, size_t at, const char *from)
{
	const struct sbatch_option *option = in->options[depth].option;
	size_t match = next_match(in, option, at, from, at);

	for (size_t end = match; end; end = next_match(in, option, at, from, end)) {
		in->options[depth].value = span(in, at, from, end);
		read_from(in, depth + 1, end);
	}
	for (size_t end = at + 1; !match && end <= in->words.count && may_go_on(in, depth); end++) {
		bool is_last = end == in->words.count;
		size_t before = in->found.count;

		if (is_last || !is_named(option, "wrap") || *in->words.items[end] == '-') {
			in->options[depth].value = span(in, at, from, end);
			read_from(in, depth + 1, end);
		}
		if (is_last || !may_hold_blanks(option) ||
		    (in->found.count > before && ends_value(in, depth, end))) {
			return;
		}
	}
}

static void read_option(struct reader_state *in, size_t depth, size_t at, struct option_start start)
{
	if (!start.option || !may_go_on(in, depth + 1)) {
		return;
	}
	in->options[depth] = (struct given_option){start.option, NULL};
	if (start.next_letter) {
		read_option(in, depth + 1, at, short_option_at(start.next_letter));
	} else if (start.attached) {
		read_value(in, depth, at, start.attached);
	} else {
		if (start.is_unknown || !needs_value(start.option)) {
			read_from(in, depth + 1, at + 1);
		}
		if (needs_value(start.option) && at + 1 < in->words.count &&
		    !(start.is_unknown && *in->words.items[at + 1] == '-')) {
			read_value(in, depth, at + 1, in->words.items[at + 1]);
		}
	}
}

static void read_from(struct reader_state *in, size_t depth, size_t at)
{
	const char *word = at < in->words.count ? in->words.items[at] : "";

	if (word[0] != '-' || !word[1]) {
		read_operands(in, depth, at);
	} else if (text_equal(word, "--")) {
		read_operands(in, depth, at + 1);
	} else {
		read_option(in, depth, at, option_at(in, at));
	}
}
/* NOLINTEND(misc-no-recursion) */

struct submit_lines submit_line_readings(const char *line, const struct job *job,
					 const struct job_origin *origin, struct arena *arena)
{
	struct reader_state in = {.job = job,
				  .origin = origin,
				  .wrapped = submit_line_wrapped(origin->script, arena),
				  .line = line,
				  .arena = arena};
	char *copy = arena_strdup(arena, line);
	size_t count = 0;
	char *rest = copy;

	do {
		*ARENA_PUSH(arena, in.offsets, count) = (size_t)(rest - copy);
		words_add(&in.words, arena, strsep(&rest, " "));
	} while (rest);
	*ARENA_PUSH(arena, in.offsets, count) = strlen(line) + 1;
	read_from(&in, 0, 1);
	return in.found;
}
