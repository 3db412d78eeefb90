// The OpenCL C++ bindings, over entry points that are looked up on first use. The library therefore
// loads on a machine that has no OpenCL.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS

#include "base/error.hpp"

#include <CL/opencl.h>

#include <algorithm>

namespace markov::opencl {

/// Whether this is a forked child of a process that used OpenCL, where any call into it may hang.
bool is_inherited();

/// Whether there is an ICD loader that this process may use.
bool is_loadable();

/// Throws if the loader lacks it.
void *find_entry_point(const char *name);

template <std::size_t Size>
struct EntryName {
    // NOLINTNEXTLINE(*-avoid-c-arrays, google-explicit-constructor): a literal as template argument
    constexpr EntryName(const char (&name)[Size]) { std::copy_n(name, Size, text); }
    char text[Size]{}; // NOLINT(*-avoid-c-arrays)
};

template <class Function, EntryName Name>
struct Entry;

template <class Result, class... Arguments, EntryName Name>
struct Entry<Result(Arguments...), Name> {
    static Result call(Arguments... arguments) {
        // A forked child gets this far only to clean up, and must leave the driver alone.
        if constexpr (std::is_same_v<Result, cl_int>)
            if (is_inherited())
                return CL_INVALID_OPERATION;
        static const auto function =
            reinterpret_cast<Result (*)(Arguments...)>(find_entry_point(Name.text));
        // A failed release cannot be mended, and the bindings would answer it with a second one.
        if constexpr (std::string_view(Name.text).starts_with("clRelease")) {
            function(arguments...);
            return CL_SUCCESS;
        } else {
            return function(arguments...);
        }
    }
};

} // namespace markov::opencl

#define MARKOV_LAZY(name) markov::opencl::Entry<decltype(::name), #name>::call
#define clBuildProgram MARKOV_LAZY(clBuildProgram)
#define clCreateBuffer MARKOV_LAZY(clCreateBuffer)
#define clCreateCommandQueue MARKOV_LAZY(clCreateCommandQueue)
#define clCreateContext MARKOV_LAZY(clCreateContext)
#define clCreateKernel MARKOV_LAZY(clCreateKernel)
#define clCreateProgramWithBinary MARKOV_LAZY(clCreateProgramWithBinary)
#define clCreateProgramWithSource MARKOV_LAZY(clCreateProgramWithSource)
#define clEnqueueFillBuffer MARKOV_LAZY(clEnqueueFillBuffer)
#define clEnqueueMapBuffer MARKOV_LAZY(clEnqueueMapBuffer)
#define clEnqueueNDRangeKernel MARKOV_LAZY(clEnqueueNDRangeKernel)
#define clEnqueueReadBuffer MARKOV_LAZY(clEnqueueReadBuffer)
#define clEnqueueUnmapMemObject MARKOV_LAZY(clEnqueueUnmapMemObject)
#define clEnqueueWriteBuffer MARKOV_LAZY(clEnqueueWriteBuffer)
#define clFinish MARKOV_LAZY(clFinish)
#define clFlush MARKOV_LAZY(clFlush)
#define clGetDeviceIDs MARKOV_LAZY(clGetDeviceIDs)
#define clGetDeviceInfo MARKOV_LAZY(clGetDeviceInfo)
#define clGetEventInfo MARKOV_LAZY(clGetEventInfo)
#define clGetKernelWorkGroupInfo MARKOV_LAZY(clGetKernelWorkGroupInfo)
#define clGetPlatformIDs MARKOV_LAZY(clGetPlatformIDs)
#define clGetPlatformInfo MARKOV_LAZY(clGetPlatformInfo)
#define clGetProgramBuildInfo MARKOV_LAZY(clGetProgramBuildInfo)
#define clGetProgramInfo MARKOV_LAZY(clGetProgramInfo)
#define clReleaseCommandQueue MARKOV_LAZY(clReleaseCommandQueue)
#define clReleaseContext MARKOV_LAZY(clReleaseContext)
#define clReleaseDevice MARKOV_LAZY(clReleaseDevice)
#define clReleaseEvent MARKOV_LAZY(clReleaseEvent)
#define clReleaseKernel MARKOV_LAZY(clReleaseKernel)
#define clReleaseMemObject MARKOV_LAZY(clReleaseMemObject)
#define clReleaseProgram MARKOV_LAZY(clReleaseProgram)
#define clRetainCommandQueue MARKOV_LAZY(clRetainCommandQueue)
#define clRetainContext MARKOV_LAZY(clRetainContext)
#define clRetainDevice MARKOV_LAZY(clRetainDevice)
#define clRetainKernel MARKOV_LAZY(clRetainKernel)
#define clRetainMemObject MARKOV_LAZY(clRetainMemObject)
#define clRetainProgram MARKOV_LAZY(clRetainProgram)
#define clSetKernelArg MARKOV_LAZY(clSetKernelArg)
#define clWaitForEvents MARKOV_LAZY(clWaitForEvents)

#include <CL/opencl.hpp>

namespace markov::opencl {

[[noreturn]] void fail_with(const cl::Error &error);

/// Runs `action`, and turns the bindings' exceptions into the library's.
template <class Action>
decltype(auto) checked(const Action &action) {
    if (is_inherited())
        fail(MARKOV_ERROR_DEVICE, "OpenCL cannot be used after a fork from a process that used it");
    try {
        return action();
    } catch (const cl::Error &error) {
        fail_with(error);
    }
}

} // namespace markov::opencl
