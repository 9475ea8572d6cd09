-- One row per sale that shares a cluster, such as a building, with another sale.
create table stored_clusters (
    entry_no integer not null,
    run_id integer not null,
    sale_no integer not null,
    cluster_no integer not null
);
