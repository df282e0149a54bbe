/* What a job requires of a machine: its own requirements, and those that condor_submit adds. */
#include "adapter/condor/condor.h"
#include "adapter/condor/submit/submit.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

/* More than these are shown as one. */
enum { MAX_PARTS = 16 };

struct clause_builder {
	struct submit *submit;
	struct job_class *job_class;
	struct arena *arena;
	const struct expr *own; /* the file's requirements, or NULL */
};

/* KEYS are those of the setting that brought it about. */
static struct clause *add(const struct clause_builder *builder, const char *keys, const char *text,
			  const char *test)
{
	struct job_class *job_class = builder->job_class;
	const struct statement *setting = submit_setting(builder->submit, keys);
	struct clause *clause =
		ARENA_PUSH(builder->arena, job_class->clauses, job_class->clause_count);

	*clause = (struct clause){
		.expr = expr_read(test, SYNTAX_SUBMIT, builder->arena),
		.text = arena_strdup(builder->arena, text),
		.field = submit_field(arena_strcut(builder->arena, keys, " ")),
		.setting = setting,
	};
	return clause;
}

/* The "&& true" keeps a TEST that is a bare name from being sought in the job's own ad. */
static const char *gpus_meet(const char *test, struct arena *arena)
{
	return arena_printf(
		arena, "countMatches((%s) && true, TARGET.AvailableGPUs) >= RequestGPUs", test);
}

static void add_parts(const struct clause_builder *builder, const char *keys,
		      const struct expr *whole, bool of_gpus)
{
	struct arena *arena = builder->arena;
	struct exprs parts = expr_clauses(whole, arena);

	if (parts.count > MAX_PARTS) {
		parts = (struct exprs){&whole, 1};
	}
	for (size_t i = 0; i < parts.count; i++) {
		const char *text = expr_text(parts.items[i], arena);
		const char *type = submit_gpu_type(parts.items[i], arena);

		if (of_gpus) {
			add(builder, keys, type ? arena_printf(arena, "GPU type %s", type) : text,
			    gpus_meet(text, arena));
		} else {
			add(builder, keys, text, "true")->expr = parts.items[i];
		}
	}
}

static bool mentions(const struct clause_builder *builder, const char *names)
{
	struct words words = words_split(builder->arena, builder->own ? names : "", " ");

	for (size_t i = 0; i < words.count; i++) {
		if (expr_mention(builder->own, words.items[i])) {
			return true;
		}
	}
	return false;
}

static void add_size(const struct clause_builder *builder, enum field field, const char *amount)
{
	struct arena *arena = builder->arena;
	const char *request = arena_printf(arena, "Request%s", amount);
	const struct expr *expr = ad_find(&builder->job_class->ad, request);
	struct value value = ad_value(&builder->job_class->ad, request, arena);

	if (!expr || value_amount(value) == 0 ||
	    (expr->kind == EXPR_LITERAL && value.type == VALUE_UNDEFINED)) {
		return;
	}
	add(builder, submit_keys(field),
	    known(value_amount(value))
		    ? condor_amount_phrase(field, value_amount(value)).text
		    : arena_printf(arena, "%s >= %s", amount,
				   text_or(expr_text(expr, arena), "the default")),
	    arena_printf(arena, "TARGET.%s >= %s", amount, request))
		->amount = amount;
}

static void add_gpu_needs(const struct clause_builder *builder)
{
	static const struct {
		const char *key, *limit, *attribute, *sign;
	} needs[] = {
		{"gpus_minimum_capability", "GPUsMinCapability", "Capability", ">="},
		{"gpus_maximum_capability", "GPUsMaxCapability", "Capability", "<="},
		{"gpus_minimum_memory", "GPUsMinMemory", "GlobalMemoryMb", ">="},
		{"gpus_minimum_runtime", "GPUsMinRuntime", "MaxSupportedVersion", ">="},
	};
	struct arena *arena = builder->arena;
	struct submit *submit = builder->submit;
	const struct expr *own = ad_find(&builder->job_class->ad, "RequireGPUs");
	struct words all = {0};

	if (own) {
		add_parts(builder, "require_gpus RequireGPUs MY.RequireGPUs", own, true);
		words_printf(&all, arena, "(%s)", expr_text(own, arena));
	}
	for (size_t i = 0; i < COUNT_OF(needs); i++) {
		const char *value = submit_value(submit, needs[i].key);

		if (!value || !ad_find(&builder->job_class->ad, needs[i].limit)) {
			continue;
		}
		if (expr_mention(own, needs[i].attribute)) {
			submit_report(submit, RULE_OVERRIDDEN, submit_setting(submit, needs[i].key),
				      "require_gpus tests %s too, so condor_submit leaves %s out.",
				      needs[i].attribute, needs[i].key)
				->fix = "Keep only one of the two.";
			continue;
		}
		const char *test = arena_printf(arena, "%s %s %s", needs[i].attribute,
						needs[i].sign, needs[i].limit);

		add(builder, needs[i].key, arena_printf(arena, "%s = %s", needs[i].key, value),
		    gpus_meet(test, arena));
		words_add(&all, arena, test);
	}
	if (all.count) {
		builder->job_class->on_gpus = expr_read(
			gpus_meet(words_join(arena, all, " && "), arena), SYNTAX_SUBMIT, arena);
	}
}

static void add_site_resources(const struct clause_builder *builder)
{
	struct submit *submit = builder->submit;
	struct arena *arena = builder->arena;

	for (size_t i = 0;
	     i < submit->setting_count && builder->job_class->clause_count < 3 * (size_t)MAX_PARTS;
	     i++) {
		const struct statement *at = submit->settings[i];
		const char *name = submit_site_resource(at->key);

		if (!name || submit_setting(submit, at->key) != at) {
			continue;
		}
		struct value value = ad_value(&builder->job_class->ad,
					      arena_printf(arena, "Request%s", name), arena);

		if (value.type != VALUE_UNDEFINED && value_amount(value) != 0) {
			add(builder, at->key,
			    arena_printf(arena, "%s = %s", at->key, submit_value(submit, at->key)),
			    value.type == VALUE_STRING
				    ? arena_printf(arena, "regexp(Request%s, TARGET.%s)", name,
						   name)
				    : arena_printf(arena, "TARGET.%s >= Request%s", name, name));
		}
	}
}

static void add_platform(const struct clause_builder *builder)
{
	struct submit *submit = builder->submit;
	struct arena *arena = builder->arena;
	const char *arch = text_or(condor_knob(submit->input->facts, "ARCH"), "X86_64");
	const char *system = text_or(condor_knob(submit->input->facts, "OPSYS"), "LINUX");
	const char *keys = submit_keys(FIELD_CONTAINER), *image = submit_value(submit, keys);
	const char *ending = image ? strrchr(image, '.') : NULL;
	bool is_docker =
		image && (submit_value(submit, "docker_image") || text_after(image, "docker:"));

	if (!mentions(builder, "Arch")) {
		add(builder, "", arena_printf(arena, "processor %s", arch),
		    arena_printf(arena, "TARGET.Arch == \"%s\"", arch));
	}
	if (text_equal(builder->job_class->universe, "docker")) {
		add(builder, keys, "Docker", "TARGET.HasDocker");
	} else if (text_equal(builder->job_class->universe, "java")) {
		add(builder, "universe", "Java", "TARGET.HasJava");
	} else if (is_docker) {
		add(builder, keys, "Docker images", "TARGET.HasContainer && TARGET.HasDockerURL");
	} else if (text_equal(ending, ".sif")) {
		add(builder, keys, ".sif images", "TARGET.HasContainer && TARGET.HasSIF");
	} else if (image) {
		add(builder, keys, "directory images",
		    "TARGET.HasContainer && TARGET.HasSandboxImage");
	} else if (!mentions(builder, "OpSys OpSysAndVer OpSysName OpSysShortName OpSysLongName "
				      "OpSysLegacy")) {
		add(builder, "", arena_printf(arena, "system %s", system),
		    arena_printf(arena, "TARGET.OpSys == \"%s\"", system));
	}
}

/* The schemes of the URLs to be fetched or sent, less those that the job has plug-ins for. */
static struct words transfer_schemes(const struct clause_builder *builder)
{
	static const char *const keys[] = {"transfer_input_files TransferInputFiles",
					   "container_image", "output_destination",
					   "transfer_output_remaps"};
	struct arena *arena = builder->arena;
	struct words own =
		words_split(arena, submit_value(builder->submit, "transfer_plugins"), "=;, ");
	struct words schemes = words_split(arena, "docker oras", " ");
	size_t passed = schemes.count;
	bool varied = builder->submit->varies;

	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		struct words paths =
			words_split(arena, submit_value(builder->submit, keys[i]), "=;,\" \t\n");

		for (size_t j = 0; j < paths.count && schemes.count < MAX_PARTS; j++) {
			size_t length = strspn(paths.items[j], ASCII_ALNUM "+.-");
			const char *scheme = arena_strndup(arena, paths.items[j], length);

			if (length && text_after(paths.items[j] + length, "://") &&
			    !words_contain(own, scheme)) {
				words_add_unique(&schemes, arena,
						 strchr(scheme, '+') ? strchr(scheme, '+') + 1
								     : scheme);
			}
		}
	}
	/* Each job may have files of its own, but they are taken to come the same way. */
	builder->submit->varies = varied;
	return words_from(schemes, passed);
}

static void add_transfer(const struct clause_builder *builder)
{
	static const char shared[] = "TARGET.FileSystemDomain == MY.FileSystemDomain";
	static const char keys[] = "should_transfer_files ShouldTransferFiles";
	struct submit *submit = builder->submit;
	struct arena *arena = builder->arena;
	const char *mode =
		text_or(submit_value(submit, keys),
			condor_knob(submit->input->facts, "SUBMIT_DEFAULT_SHOULD_TRANSFER_FILES"));
	bool always = text_equal_nocase(mode, "yes") || text_equal_nocase(mode, "true");
	const char *otherwise = always ? "false" : shared;
	struct words schemes = transfer_schemes(builder);

	if (text_equal_nocase(mode, "no") || text_equal_nocase(mode, "false")) {
		if (!mentions(builder, "FileSystemDomain")) {
			add(builder, keys, "a file system shared with this machine", shared);
		}
		return;
	}
	if (mentions(builder, "HasFileTransfer")) {
		return;
	}
	add(builder, keys, "file transfer",
	    arena_printf(arena, "%s || TARGET.HasFileTransfer", otherwise));
	for (size_t i = 0; i < schemes.count; i++) {
		add(builder, submit_keys(FIELD_INPUTS),
		    arena_printf(arena, "%s:// transfers", schemes.items[i]),
		    arena_printf(
			    arena,
			    "%s || stringListIMember(\"%s\", TARGET.HasFileTransferPluginMethods)",
			    otherwise, schemes.items[i]));
	}
	if (submit_value(submit, "checkpoint_exit_code")) {
		add(builder, "checkpoint_exit_code", "checkpoint transfers",
		    "TARGET.HasSelfCheckpointTransfers");
	}
}

void submit_add_clauses(struct submit *submit, struct job_class *job_class)
{
	const struct facts *facts = submit->input->facts;
	const struct clause_builder builder = {submit, job_class, submit->arena,
					       ad_find(&job_class->ad, "Requirements")};
	const char *site = text_or(condor_knob(facts, "APPEND_REQ_VANILLA"),
				   condor_knob(facts, "APPEND_REQUIREMENTS"));
	const char *cuda = submit_value(submit, "cuda_version");

	add_size(&builder, FIELD_CPUS, "Cpus");
	add_size(&builder, FIELD_MEMORY, "Memory");
	add_size(&builder, FIELD_DISK, "Disk");
	add_size(&builder, FIELD_GPUS, "GPUs");
	if (builder.own) {
		add_parts(&builder,
			  submit_value(submit, "requirements") ? "requirements" : "MY.Requirements",
			  builder.own, false);
	}
	if (submit_setting(submit, "MY.Requirements")) { /* which takes the place of all the rest */
		return;
	}
	if (ad_find(&job_class->ad, "RequestGPUs") && !mentions(&builder, "GPUs")) {
		add_gpu_needs(&builder);
	}
	if (cuda && known(submit_cuda(cuda))) {
		add(&builder, "cuda_version",
		    arena_printf(submit->arena, "cuda_version = %s", cuda),
		    arena_printf(submit->arena, "TARGET.CUDAMaxSupportedVersion >= %" PRId64,
				 submit_cuda(cuda)));
	}
	if (site) {
		add(&builder, "", "the site's own requirements", site);
	}
	add_site_resources(&builder);
	add_platform(&builder);
	add_transfer(&builder);
}
