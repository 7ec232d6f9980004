"""A CMake project of somebody else's, which uses the SDK."""

import os
import subprocess
from pathlib import Path

from sdk_brokers import door_url

REPOSITORY = Path(__file__).parents[2]

PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(shop CXX)
{}
add_executable(shop shop.cpp)
target_link_libraries(shop PRIVATE koine::sdk)
"""

PROGRAM = """
#include <koine/koine.h>

#include <iostream>

#if __has_include("base/bytes.h")
#error "The SDK shows its private headers."
#endif

int main(int, char** argv) try {
  koine::Producer(argv[1], {.queue = "orders"}).publish("urn:babel:order", {{"id", 1042}});
  koine::Worker worker(argv[2], {.queue = "orders"});
  worker.on("urn:babel:order", [](const koine::Job& job) { std::cout << job.data; });
  worker.run({.deliveries = 1});
} catch (const koine::Error& error) {
  std::cout << error.what();
}
"""


def output_of(*command, **environment):
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | environment, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build_project(folder, way_to_koine, *options, **environment):
    """Gives the program, which is in the folder of the build."""
    (folder / "CMakeLists.txt").write_text(PROJECT.format(way_to_koine))
    (folder / "shop.cpp").write_text(PROGRAM)
    build = folder / "build"
    # So that the cache serves the next run, whose folder has another name.
    environment |= {"CCACHE_BASEDIR": str(folder), "CMAKE_CXX_COMPILER_LAUNCHER": "ccache"}
    output_of("cmake", "-S", folder, "-B", build, "-G", "Ninja", *options, **environment)
    output_of("cmake", "--build", build, "--parallel", "2", **environment)
    return build / "shop"


def pass_a_job(program, broker, way_in, way_out):
    assert output_of(program, door_url(broker, way_in), door_url(broker, way_out)) == '{"id":1042}'
