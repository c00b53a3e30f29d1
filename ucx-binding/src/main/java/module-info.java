/** UCX for Java: a safe API, and the generated layer under it. */
module io.gatun.ucx {
    requires transitive io.gatun.loader;
    requires static org.jspecify;

    exports io.gatun.ucx;
    exports io.gatun.ucx.raw;
}
