#include "storage/caches/kinds.h"

#include "base/buf.h"
#include "base/text.h"
#include "run/paths.h"

#include <stdlib.h>
#include <string.h>

/*
 * transformers 4 takes TRANSFORMERS_CACHE in place of HF_HOME/hub (utils/hub.py), where
 * huggingface_hub puts models; so that variable is left unset, or names hub/. DeepSpeed reads
 * neither variable that is named after it, but sites ask for them, and they do no harm.
 */
const struct cache_kind cache_kinds[CACHE_COUNT + 1] = {
	[CACHE_CONDA] =
		{"conda", "conda_pkgs",
		 ".conda/pkgs miniconda3/pkgs anaconda3/pkgs miniforge3/pkgs mambaforge/pkgs "
		 "micromamba/pkgs .mamba/pkgs .local/share/mamba/pkgs",
		 "CONDA_PKGS_DIRS", .conda_key = "pkgs_dirs", .feeds_environments = true},
	[CACHE_CONDA_ENVS] = {"conda-envs", "conda_envs",
			      ".conda/envs miniconda3/envs anaconda3/envs miniforge3/envs "
			      "mambaforge/envs micromamba/envs .local/share/mamba/envs",
			      .overrides = "CONDA_ENVS_PATH= CONDA_ENVS_DIRS=",
			      .conda_key = "envs_dirs", .stays = true},
	[CACHE_HUGGING_FACE] =
		{"huggingface", "hf_cache", ".cache/huggingface", .variables = "HF_HOME",
		 .overrides = "HF_HUB_CACHE=/hub HUGGINGFACE_HUB_CACHE=/hub "
			      "TRANSFORMERS_CACHE=/hub HF_DATASETS_CACHE=/datasets "
			      "HF_XET_CACHE=/xet HF_ASSETS_CACHE=/assets HF_MODULES_CACHE=/modules",
		 .parts =
			 "hub datasets xet assets modules metrics evaluate transformers diffusers"},
	[CACHE_DEEPSPEED] = {"deepspeed", "deepspeed_cache", ".cache/torch_extensions",
			     .variables =
				     "TORCH_EXTENSIONS_DIR DS_ACCELERATOR_CACHE DEEPSPEED_CACHE"},
	[CACHE_TORCH] = {"torch", "torch_cache", ".cache/torch", .variables = "TORCH_HOME"},
	[CACHE_TRITON] = {"triton", "triton_cache", ".triton/cache",
			  .variables = "TRITON_CACHE_DIR"},
	[CACHE_PIP] = {"pip", "pip_cache", ".cache/pip", .variables = "PIP_CACHE_DIR"},
	[CACHE_UV] = {"uv", "uv_cache", ".cache/uv", .variables = "UV_CACHE_DIR",
		      .feeds_environments = true},
	[CACHE_APPTAINER] = {"apptainer", "apptainer_cache", ".apptainer/cache .singularity/cache",
			     .variables = "APPTAINER_CACHEDIR SINGULARITY_CACHEDIR",
			     .inner = "/cache"},
};

const char *cache_home(struct arena *arena)
{
	return path_trim(arena, text_or(getenv("HOME"), "/nonexistent"));
}

struct words cache_usual_paths(const struct cache_kind *kind, struct arena *arena)
{
	struct words paths = words_split(arena, kind->usual, " ");
	const char *chosen = getenv("XDG_CACHE_HOME");

	for (size_t i = 0; i < paths.count; i++) {
		const char *name = text_after(paths.items[i], ".cache/");

		paths.items[i] =
			name && chosen && *chosen == '/'
				? arena_printf(arena, "%s/%s", chosen, name)
				: arena_printf(arena, "%s/%s", cache_home(arena), paths.items[i]);
	}
	return paths;
}

bool cache_override(const struct cache_kind *kind, size_t index, struct arena *arena,
		    struct cache_override *out)
{
	struct words overrides = words_split(arena, kind->overrides, " ");
	char *part = index < overrides.count ? arena_strdup(arena, overrides.items[index]) : NULL;

	out->variable = strsep(&part, "=");
	out->part = part;
	return part != NULL;
}

const char *cache_variable(const struct cache_kind *kind, struct arena *arena)
{
	return kind->variables ? arena_strcut(arena, kind->variables, " ") : NULL;
}

bool cache_path_is_same(struct arena *arena, const char *a, const char *b)
{
	return text_equal(path_resolve(arena, a), path_resolve(arena, b));
}

const char *cache_path_word(struct arena *arena, const char *path)
{
	const char *rest = path_within(path, cache_home(arena));
	struct buf word = {0};

	buf_add(&word, rest ? "\"$HOME\"" : "");
	text_quote_shell(&word, rest ? rest : path);
	return buf_finish(&word, arena);
}

const char *cache_path_shown(struct arena *arena, const char *path)
{
	const char *rest = path_within(path, cache_home(arena));

	return rest ? arena_printf(arena, "~%s", rest) : path;
}

const char *cache_path_expand(struct arena *arena, const char *path)
{
	static const char *const homes[] = {"~", "$HOME", "${HOME}"};

	for (size_t i = 0; i < COUNT_OF(homes); i++) {
		const char *rest = path_within(path, homes[i]);

		if (rest) {
			return arena_printf(arena, "%s%s", cache_home(arena), rest);
		}
	}
	return path;
}
