apiVersion: v2
name: postgres
description: A StatefulSet of PostgreSQL servers, each with its own data, for the tests on a real node.
version: 1.0.0
