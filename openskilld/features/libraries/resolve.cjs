// Lets ES modules find the packages beside this file. They ignore NODE_PATH, which serves `require`.
// The script's own node_modules, and those above it, still come first.
const modules = require("module");
const here = require("url").pathToFileURL(__filename).href;

function elsewhere(error, specifier, context) {
  if (error.code !== "ERR_MODULE_NOT_FOUND" || /^[./#]|:/.test(specifier)) throw error;
  return { ...context, parentURL: here };
}

exports.resolve = async (specifier, context, next) => {
  try {
    return await next(specifier, context);
  } catch (error) {
    return next(specifier, elsewhere(error, specifier, context)).catch(() => Promise.reject(error));
  }
};

function resolveNow(specifier, context, next) {
  try {
    return next(specifier, context);
  } catch (error) {
    const instead = elsewhere(error, specifier, context);
    try {
      return next(specifier, instead);
    } catch {
      throw error;
    }
  }
}

if (modules.registerHooks) modules.registerHooks({ resolve: resolveNow });
// Before Node 22.15 the hook runs in a thread of its own, which loads this file again.
else if (modules.register && require("worker_threads").isMainThread) modules.register(here);
